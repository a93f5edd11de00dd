// Shows in the editor that a request is being worked on, with a way to cancel it.
#pragma once

#include "lsp/ServerState.h"

namespace loupe::lsp {

class Progress {
public:
  Progress(ServerState &session, Call &call, std::string title);
  ~Progress() { end(); }

  /// Shows how many parts are done, if the stage counts them.
  void report(const StageProgress &parts);
  void end();

private:
  struct State;
  std::shared_ptr<State> state;
};

} // namespace loupe::lsp
