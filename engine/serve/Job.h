// The state of one request, and the parts of its work that several verbs share. Each verb has a file of its
// own.
#pragma once

#include "engine/check/CheckFunctions.h"
#include "engine/cost/CostUnits.h"
#include "engine/serve/Serve.h"
#include "support/process/Throttle.h"

namespace loupe::engine {

/// The functions that a request compares: between the ends of the run, and across each of its steps.
struct Subjects {
  std::vector<ComparedFunction> whole;
  /// One list for each applied step, or no list at all.
  std::vector<std::vector<ComparedFunction>> bySteps;
};

/// What a verb does in the stages that follow the edit. A stage runs only if the request wants it.
struct VerbStages {
  std::function<void()> afterCost;
  std::function<void()> advice;
  std::function<void(const CheckContext &)> check;
  std::function<void()> variants;
};

/// A member that returns `bool` returns false once it has put a failure into the report.
struct Job {
  bool succeeds(FailureKind kind, llvm::Error error);
  void send();

  /// Loads the plugins, and finds the core, the lowering and the tools.
  bool readOptions();
  bool openInput(const ToolPtr &reader);
  /// The steps of the request, or those of a plain run. `runner` is the tool that runs their passes.
  bool plan(const ToolPtr &runner, StepList &list);
  /// Sets `filter` from `--function` and `--line`, also on each step of the list.
  bool select(StepList &list);
  /// Chooses among candidates by the estimate, unless the request says to go by rule.
  llvm::Expected<StepResults> run(const StepList &list);
  /// Adds the applied steps to the report. `origin` is as for `compareStep`.
  void reportSteps(const StepResults &results, const FileVersion *origin, bool compareEach,
                   Subjects &subjects);
  /// Ends the edit stage, and runs the stages after it.
  void finish(Subjects &subjects, const VerbStages &stages);

  void sendCount(StageProgress progress);
  CostContext costContext();

  Workspace &workspace;
  const ReceivedRequest &received;
  llvm::function_ref<void(const Report &)> answer;
  const Request &request = received.request;
  Report report;
  Core core;
  std::vector<std::string> lowering;
  ToolPtr tool;
  ToolPtr beforeTool;
  FileVersionPtr input;
  SiteFilter filter;
  Throttle countThrottle{};
};

Catalog describeCatalog();
void serveList(Job &job);
void serveRun(Job &job);
void serveDiff(Job &job);
void serveProfile(Job &job);
void serveReplay(Job &job);

} // namespace loupe::engine
