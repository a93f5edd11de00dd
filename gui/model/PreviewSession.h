// The sequence of steps that the user applies to the open document, and the worker's results for each.
//
// Each change invalidates the results that depend on it. `advance` then requests the first missing one.
#pragma once

#include "gui/model/EditedFile.h"
#include "gui/model/Preview.h"
#include "gui/model/StepChoice.h"

#include <QFileSystemWatcher>
#include <QTimer>

namespace loupe::gui {

struct Status {
  enum State {
    /// There is nothing to show, and `message` says why.
    Empty,
    Working,
    Fresh,
    /// The previewed rewrite has been applied to the document.
    Applied,
    TextHasErrors,
    Failed,
    Cancelled,
  };
  State state = Empty;
  QString message;
  /// It failed on a name or an option that the worker does not know.
  bool usage = false;
};

class PreviewSession : public QObject {
  Q_OBJECT
public:
  /// `options` gives the core, the pinned arguments, the tolerance, the tool and the extensions.
  PreviewSession(EditedFile &document, Request options);

  /// Returns null until the worker has described its transforms and cores.
  const Catalog *catalog() const { return described && described->catalog ? &*described->catalog : nullptr; }
  const Request &options() const { return common; }
  void setCpu(const std::string &cpu);
  /// For `Request::fastMath` and `Request::foldWeights`.
  void allow(bool Request::*option, bool allowed);
  void setTool(const std::string &tool);
  void setTimings(std::shared_ptr<const Timings> timings);
  void setArguments(const PinnedArguments &arguments);

  /// The sites and diagnostics of the editor's text, and of the current step's input. Null while not known.
  ReportPtr sourceListing() const { return steps.front().listing; }
  ReportPtr stepListing() const { return steps[std::min(current, steps.size() - 1)].listing; }

  /// The line of the editor's text that a line of a step's input came from.
  int sourceLineOf(int line, size_t step) const;

  size_t stepCount() const { return steps.size(); }
  /// `stepCount()` stands for all the steps as one, and for the comparison of two files.
  size_t currentStep() const { return current; }
  bool showsWhole() const { return current == steps.size(); }
  const std::optional<StepChoice> &choiceOf(size_t step) const { return steps[step].choice; }
  ReportPtr reportOf(size_t step) const { return (step < steps.size() ? steps[step] : whole).results.report; }
  /// Sets what the current step does. Later steps then run on its new output.
  void choose(const StepChoice &choice);
  bool canAddStep() const { return showsRewrite() && current + 1 >= steps.size(); }
  void addStep();
  void removeStep();
  void goToStep(size_t step);

  /// Shows the document against another file, until the user chooses a step.
  void compareWith(const QString &name, const Bytes &bytes);
  QString comparedName() const { return otherName; }

  bool canApply() const { return showsRewrite() && textLoss().isEmpty(); }
  /// Why the steps up to the current one must not replace the text; empty if they may.
  QString textLoss() const;
  bool showsProfile() const {
    return !showsWhole() && steps[current].choice && steps[current].choice->profile;
  }
  /// What the user is to confirm before `apply`. Empty if the check found all that it would apply the same.
  QString cautionBeforeApply() const;
  /// Puts the steps up to the current one into the document, as one undo step.
  void apply();

  const Preview &preview() const { return shown; }
  const Status &status() const { return state; }
  bool isStale() const { return shown.function() && state.state != Status::Fresh; }
  void showFunction(size_t index);
  void showComparison(size_t index);
  void toggleGroup(const std::string &group);
  /// Runs the user's code.
  void runCheck();
  bool isChecking() const { return checkWanted; }
  /// Runs the user's code on the board, once the estimate is in.
  void measure(const Board &board);
  bool isMeasuring() const { return boardWanted.has_value(); }
  void setVariantsWanted(bool wanted);
  bool hasVariants() const;

  bool canCollect() const { return state.state == Status::Fresh && shown.results.report->pending.empty(); }
  /// Hands over all that is known as one report, with each step's own comparison, unless it is cancelled
  /// first.
  void collect(const std::function<void(Report)> &receive);

  const Focus &focus() const { return selection; }
  void setFocus(Focus focus, const QObject *origin);
  void focusOnSource(int line, const QObject *origin);

  /// Describes the work in progress, or is empty if there is none.
  QString activity() const;
  StageProgress progress() const {
    return (checkWanted || !previews.isBusy() ? extras : previews).progress();
  }
  void cancel();
  /// Discards all results and requests them again.
  void refresh();
  int previewWorkerPid() const { return previews.workerPid(); }

signals:
  void catalogChanged();
  /// Another file has taken the place of the last.
  void fileReplaced();
  /// New timings have arrived.
  void measured();
  /// Something other than the catalog or the focus changed.
  void changed();
  /// `origin` is the pane in which the user selected.
  void focusChanged(const QObject *origin);

private:
  struct ChainStep {
    std::optional<StepChoice> choice;
    /// Finds the RUN command of the choice again after an edit.
    std::optional<SiteMark> command;
    Bytes input;
    ReportPtr listing;
    Results results;
    /// The graphs and the estimate have arrived or failed.
    bool complete = false;
    std::vector<std::string> openGroups;
    bool groupsDrawn = true;
  };

  /// The chain as it was before Apply, for an undo to bring back.
  struct AppliedChain {
    int undoSteps = 0;
    std::vector<ChainStep> steps;
    size_t current = 0;
  };

  void onReplaced(bool sameFile);
  void onEdited();
  void watchSchedules();
  bool showsRewrite() const { return state.state == Status::Fresh && otherName.isEmpty() && !showsProfile(); }
  Request requestFor(Verb verb) const;
  ChainStep &active() { return showsWhole() ? whole : steps[current]; }
  void forget(size_t firstStep, bool withListing);
  void stopWorkers();
  void update();

  Status advance();
  Status advanceStep(size_t index);
  Status advanceResults(size_t index);
  void advanceExtras();
  void askBoard();
  void showDifference();
  void describe();
  void list(size_t index);
  void pickFirstSite();
  Bytes outputOf(size_t index) const;
  Question questionFor(size_t index, Wanted wanted) const;
  std::vector<StepSpec> specsOf(const ChainStep &step) const;
  void present();

  EditedFile &document;
  Request common;
  ReportPtr described;
  std::vector<ChainStep> steps{1};
  ChainStep whole;
  size_t current = 0;
  std::vector<AppliedChain> appliedChains;
  QString otherName;
  Bytes otherBytes;

  Preview shown;
  Status state;
  Focus selection;
  bool picksSite = true;
  bool applied = false;
  bool cancelled = false;
  bool checkWanted = false;
  std::optional<Board> boardWanted;
  bool variantsWanted = false;
  QTimer typingPause;
  QFileSystemWatcher schedules;

  /// `quick` lists sites and opens folds. `extras` gets the catalog, the check, the timings and the variants.
  WorkerThread quick;
  WorkerThread previews;
  WorkerThread extras;
};

} // namespace loupe::gui
