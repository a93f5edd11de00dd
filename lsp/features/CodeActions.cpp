#include "lsp/features/CodeActions.h"

#include "support/text/Numbers.h"

#include <set>

namespace loupe::lsp {
namespace {

/// A transform with its default options, or one of its variants.
struct Form {
  StepSpec spec;
  std::string title;
  bool isVariant = false;
};

std::vector<Form> formsOf(const TransformInfo &transform) {
  std::vector<Form> forms{{{.name = transform.name}, transform.title}};
  for (const StepSpec &spec : transform.variants) {
    const auto isDefault = [&](const OptionInfo &option) {
      return llvm::is_contained(spec.options, StepOption{option.name, option.defaultValue});
    };
    if (llvm::none_of(transform.options, isDefault))
      forms.push_back({spec, transform.title + " (" + spell(spec.options) + ")", true});
  }
  return forms;
}

std::optional<std::string> refusalOf(const Site &site, const Form &form) {
  const auto variant = std::ranges::find(site.variants, spell(form.spec), &SiteVariant::spec);
  const bool listed = variant != site.variants.end();
  if (listed ? variant->applies : site.applies)
    return std::nullopt;
  return (listed ? variant->reason : site.reason).value_or("it does not apply here");
}

class ActionList {
public:
  ActionList(Engine &engine, const Editor &editor, const RequestContext &subject, const Report &listing,
             const json::Value &params)
      : engine(engine), editor(editor), subject(subject), targets(subject, listing),
        document(*subject.document), params(params),
        begin(document.text.offsetOf(*positionAt(params, "range.start"))),
        end(document.text.offsetOf(*positionAt(params, "range.end"))), complete(isInvoked(params)) {}

  void addFixes(const std::vector<Diagnostic> &diagnostics) {
    if (!admitsKind(params, quickFixKind) || !editor.actionLiterals)
      return;
    for (const Diagnostic &diagnostic : diagnostics)
      if (diagnostic.fix && sharesLine(document, diagnostic.range, begin, end))
        actions.push_back(json::Object{{"title", diagnostic.fix->title},
                                       {"kind", quickFixKind},
                                       {"isPreferred", true},
                                       {"edit", editor.workspaceEdit(document, diagnostic.fix->edits)}});
  }

  /// Enter takes the first action, so those of the op at the cursor come first, and the whole file's last.
  void addTransforms(const Catalog &catalog, const std::vector<Site> &sites) {
    const Site *own = siteNear(document, sites, bestStep, begin, end);
    std::vector<std::pair<const TransformInfo *, const Site *>> near;
    near.reserve(catalog.transforms.size());
    for (const TransformInfo &transform : catalog.transforms)
      near.emplace_back(&transform, siteNear(document, sites, transform.name, begin, end));
    std::ranges::stable_sort(near, {}, [&](const auto &it) {
      const Site *site = it.second;
      return std::tuple(!site, site && site->range != own->range, site ? rankOf(catalog, *site) : 0);
    });
    // "Apply the best" is wherever an optimization applies. The choice is made only when it is invoked.
    const StepSpec best = {.name = std::string(bestStep)};
    std::set<int64_t> ops;
    for (const Site &site : sites)
      if (site.applies &&
          std::ranges::find(catalog.transforms, site.transform, &TransformInfo::name)->isOptimization)
        ops.insert(site.range.begin);
    const bool hasBest = own && ops.contains(own->range.begin);

    for (const auto &[transform, here] : near)
      for (const Form &form : here ? formsOf(*transform) : std::vector<Form>())
        addAtSite(*here, form);
    if (hasBest)
      addActions(bestTitle, targets.at(*own, best), complete);
    for (const auto &[transform, here] : near)
      for (const Form &form : formsOf(*transform))
        if (complete || (here && !form.isVariant))
          addForFile(*transform, sites, form);
    if (!ops.empty() && (complete || (hasBest && ops.size() > 1)))
      addActions(bestTitle + (" in the whole file (" + counted(std::ssize(ops), "site") + ")"),
                 {subject, best}, complete);
  }

  void addSuggestedSteps(const std::vector<SuggestedStep> &suggestions) {
    for (const SuggestedStep &suggestion : suggestions) {
      if (suggestion.reason || !sharesLine(document, suggestion.range, begin, end))
        continue;
      addPreview(suggestion.title, targets.of(suggestion));
    }
  }

  json::Array take() { return std::move(actions); }

private:
  void addAtSite(const Site &site, const Form &form) {
    if (const std::optional<std::string> reason = refusalOf(site, form))
      return addDisabled(form.title, *reason);
    addActions(form.title, targets.at(site, form.spec), complete || !form.isVariant);
  }

  void addForFile(const TransformInfo &transform, const std::vector<Site> &sites, const Form &form) {
    const int64_t count = llvm::count_if(
        sites, [&](const Site &site) { return site.transform == transform.name && !refusalOf(site, form); });
    if (count == 0)
      return;
    const std::string title = form.title + " in the whole file (" + counted(count, "site") + ")";
    addActions(title, {subject, form.spec}, complete);
  }

  void addActions(const std::string &title, const Target &target, bool withPreview) {
    addRewrite(title, target);
    if (withPreview)
      addPreview(title, target);
  }

  void addDisabled(const std::string &title, const std::string &reason) {
    if (editor.disabledActions && admitsKind(params, rewriteKind))
      actions.push_back(json::Object{
          {"title", title}, {"kind", rewriteKind}, {"disabled", json::Object{{"reason", reason}}}});
  }

  void addRewrite(const std::string &title, const Target &target) {
    if (!admitsKind(params, rewriteKind))
      return;
    if (!editor.actionLiterals)
      return actions.push_back(target.command(title, applyCommand));
    json::Object action{{"title", title}, {"kind", rewriteKind}};
    if (editor.resolvesEdits)
      action["data"] = target.asJson();
    else if (editor.appliesEdits)
      action["command"] = target.command(title, applyCommand);
    else if (llvm::Expected<json::Value> edit = editFor(engine, editor, target))
      action["edit"] = std::move(*edit);
    else
      return addDisabled(title, messageOf(edit.takeError()));
    actions.push_back(std::move(action));
  }

  void addPreview(const std::string &subjectTitle, const Target &target) {
    if (!admitsKind(params, previewKind))
      return;
    const std::string title = "Preview: " + subjectTitle;
    json::Value command = target.previewCommand(title, editor);
    if (editor.actionLiterals)
      command = json::Object{{"title", title}, {"kind", previewKind}, {"command", std::move(command)}};
    actions.push_back(std::move(command));
  }

  Engine &engine;
  const Editor &editor;
  const RequestContext &subject;
  const SiteTargets targets;
  const OpenText &document;
  const json::Value &params;
  const int64_t begin;
  const int64_t end;
  /// A menu that the user opened gets every form.
  /// The light bulb gets a short list, and stays dark away from the sites.
  const bool complete;
  json::Array actions;
};

} // namespace

bool isInvoked(const json::Value &params) {
  constexpr int64_t invoked = 1;
  // An editor from before LSP 3.17 does not say, but names kinds only for a menu.
  const std::optional<int64_t> trigger = member(params, "context.triggerKind").getAsInteger();
  return trigger ? trigger == invoked : !arrayAt(params, "context.only").empty();
}

bool admitsKind(const json::Value &params, llvm::StringRef kind) {
  const json::Array &only = arrayAt(params, "context.only");
  return only.empty() || llvm::any_of(only, [&](const json::Value &element) {
           const std::string family = stringAt(element, "");
           return family.empty() || kind == family || kind.starts_with(family + ".");
         });
}

llvm::Expected<json::Array> codeActions(Engine &engine, const Editor &editor, const RequestContext &subject,
                                        const json::Value &params) {
  llvm::Expected<Engine::Survey> survey = engine.survey(subject);
  if (!survey)
    return survey.takeError();
  const auto &[catalog, report] = *survey;
  ActionList list(engine, editor, subject, *report, params);
  list.addFixes(report->diagnostics);
  list.addSuggestedSteps(report->offers);
  list.addTransforms(*catalog, report->sites);
  return list.take();
}

llvm::Expected<json::Value> editFor(Engine &engine, const Editor &editor, const Target &target) {
  const OpenText &document = *target.subject.document;
  if (document.superseded)
    return textChanged();
  llvm::Expected<Report> report = engine.run(target, editsOnly);
  if (!report)
    return report.takeError();
  if (document.superseded)
    return textChanged();
  if (report->textLoss)
    return llvm::createStringError("it is not applied, as " + *report->textLoss);
  if (!target.result.empty() && target.result != digestOf(document, report->edits))
    return protocolError(ErrorCode::RequestFailed,
                         "it is not applied, as it would no longer give the text that was shown");
  return editor.workspaceEdit(document, report->edits);
}

llvm::Expected<json::Value> applyThroughEditor(Engine &engine, ServerState &session, const Target &target) {
  llvm::Expected<json::Value> edit = editFor(engine, session.editor, target);
  if (!edit)
    return edit;
  session.connection.request(
      "workspace/applyEdit", json::Object{{"label", "MLIR Loupe"}, {"edit", std::move(*edit)}},
      [&connection = session.connection](const json::Value *result) {
        if (!result || !flagAt(*result, "applied"))
          connection.showMessage(llvm::lsp::MessageType::Warning, "the editor did not apply the rewrite");
      });
  return nullptr;
}

} // namespace loupe::lsp
