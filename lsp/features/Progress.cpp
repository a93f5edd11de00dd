#include "lsp/features/Progress.h"

#include "viz/model/Verdict.h"

namespace loupe::lsp {

struct Progress::State {
  void send(json::Object value) {
    connection.notify("$/progress", json::Object{{"token", token}, {"value", std::move(value)}});
  }

  Connection &connection;
  json::Value token;
  std::mutex mutex;
  bool begun = false;
  bool ended = false;
};

Progress::Progress(ServerState &session, Call &call, std::string title)
    : state(new State{session.connection, call.progressToken()}) {
  // The editor's consent may come after the work is done. It still waits for an end then.
  const auto begin = [state = state, title = std::move(title)](const json::Value *consent) {
    const std::lock_guard lock(state->mutex);
    if (!consent)
      return;
    state->begun = true;
    state->send(json::Object{{"kind", "begin"}, {"title", title}, {"cancellable", true}});
    if (state->ended)
      state->send(json::Object{{"kind", "end"}});
  };
  if (call.editorMadeToken())
    begin(&state->token);
  else if (session.editor.progress)
    session.connection.request("window/workDoneProgress/create", json::Object{{"token", state->token}},
                               begin);
}

void Progress::report(const StageProgress &parts) {
  const std::lock_guard lock(state->mutex);
  if (const std::string count = view::countOf(parts); state->begun && !state->ended && !count.empty())
    state->send(
        json::Object{{"kind", "report"}, {"message", count}, {"percentage", 100 * parts.done / parts.total}});
}

void Progress::end() {
  const std::lock_guard lock(state->mutex);
  if (!std::exchange(state->ended, true) && state->begun)
    state->send(json::Object{{"kind", "end"}});
}

} // namespace loupe::lsp
