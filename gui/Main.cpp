#include "gui/model/Strings.h"
#include "gui/widgets/MainWindow.h"

#include <QtWidgets>
#include <llvm/Support/Error.h>

using namespace loupe;
using namespace loupe::gui;

namespace {

enum ExitStatus { Done = 0, BadInput = 1, BadUsage = 2 };

int fail(ExitStatus status, const QString &message) {
  QTextStream(stderr) << "mlir-loupe-gui: " << message << '\n';
  return status;
}

void declareOptions(QCommandLineParser &parser) {
  parser.setApplicationDescription("Inspects, compares and applies MLIR transforms.");
  parser.addPositionalArgument("file", "MLIR text or bytecode.", "[FILE");
  parser.addPositionalArgument("after", "A second file, to compare the first with.", "[AFTER]]");
  parser.addOptions({
      {{"h", "help"}, "Show this help."},
      {"version", "Show the version."},
      {{"t", "transform"}, "Preview a transform on the whole file. May be repeated.", "NAME[:KEY=VALUE,...]"},
      {"passes", "Preview MLIR passes. Steps run in the order given.", "PIPELINE"},
      {"schedule", "Preview a transform script, and again when it changes.", "FILE"},
      {"run-line", "Preview the passes of the file's Nth RUN command.", "N"},
      {"pipeline", "Like --passes, but after all other steps.", "PIPELINE"},
      {"tool", "Your own opt, to read the text and run the passes.", "PROGRAM"},
      {"fast-math", "Let Apply the Best approximate, as Winograd does."},
      {"fold-weights", "Prepare constant operands once, into new resources."},
      {"cpu", "The core to estimate cycles for.", "NAME"},
      {"clock", "The clock for times, in place of the measured chip's.", "MHZ"},
      {"mattr", "Extensions to add to the core or to take from it, as for llc.", "FEATURES"},
      {"timings", "A benchmark's JSON, to show beside the estimates.", "FILE"},
      {"board", "Where Measure runs, through ssh, for this run.", "DESTINATION"},
      {"board-prefix", "The words before the program there.", "WORDS"},
      {"arg", "Pin an argument's value or shape. May be repeated.", "INDEX=VALUE"},
      {"tolerance", "The check's float tolerance, as a share of the largest result.", "T"},
      {"load-dialect-plugin", "Load a dialect plugin. May be repeated.", "FILE"},
      {"load-pass-plugin", "Load a pass plugin. May be repeated.", "FILE"},
      {"irdl-file", "Load dialects from an IRDL file. May be repeated.", "FILE"},
      {"no-cache", "Neither read nor write the estimates that are kept on disk."},
      {"theme", "light or dark, for this run.", "THEME"},
      {"size", "The window's size, such as 1366x768.", "WxH"},
      {"screenshot", "Save the window once all results are in, and exit. Needs no display.", "PNG"},
  });
}

std::vector<std::string> valuesOf(const QCommandLineParser &parser, const QString &name) {
  std::vector<std::string> values;
  for (const QString &value : parser.values(name))
    values.push_back(value.toStdString());
  return values;
}

std::vector<StepSpec> stepsOf(const QCommandLineParser &parser) {
  const QHash<QString, StepKind> kinds = {{"t", StepKind::Transform},
                                          {"transform", StepKind::Transform},
                                          {"passes", StepKind::Passes},
                                          {"schedule", StepKind::Schedule},
                                          {"run-line", StepKind::RunLine}};
  std::vector<StepSpec> steps;
  for (const QString &name : parser.optionNames())
    if (const auto kind = kinds.find(name); kind != kinds.end()) {
      const std::string value =
          parser.values(name)[std::ranges::count(steps, *kind, &StepSpec::kind)].toStdString();
      steps.push_back(*kind == StepKind::Transform ? transformStep(value) : StepSpec{*kind, value});
    }
  if (parser.isSet("pipeline"))
    steps.push_back(passesStep(parser.value("pipeline").toStdString()));
  return steps;
}

QSize sizeOf(const QCommandLineParser &parser) {
  const QStringList sides = parser.value("size").split('x');
  return {sides.first().toInt(), sides.size() == 2 ? sides.last().toInt() : 0};
}

/// Empty if all is well. The worker judges transforms and cores.
QString usageError(const QCommandLineParser &parser) {
  const qsizetype files = parser.positionalArguments().size();
  bool isNumber = false;
  if (files > 2)
    return "expected at most two files";
  if (!stepsOf(parser).empty() && files != 1)
    return "-t and --pipeline need exactly one file, as do --passes, --schedule and --run-line";
  if (parser.isSet("theme") && parser.value("theme") != "light" && parser.value("theme") != "dark")
    return "--theme is light or dark";
  if (const QSize size = sizeOf(parser);
      parser.isSet("size") && (size.isEmpty() || size != size.boundedTo({16384, 16384})))
    return "--size is WIDTHxHEIGHT, such as 1366x768";
  if (parser.isSet("tolerance") && (!(parser.value("tolerance").toDouble(&isNumber) >= 0) || !isNumber))
    return "--tolerance is a number of at least 0";
  if (const double clock = parser.value("clock").toDouble();
      parser.isSet("clock") && (!qIsFinite(clock) || clock < 0.001))
    return "--clock is in MHz, such as 1600";
  if (parser.isSet("board-prefix") && !parser.isSet("board"))
    return "--board-prefix needs --board";
  if (llvm::Error error = parser.isSet("board") ? checkDestination(parser.value("board").toStdString())
                                                : llvm::Error::success())
    return qs(llvm::toString(std::move(error)));
  for (PinnedArguments pins; const std::string &pin : valuesOf(parser, "arg"))
    if (llvm::Error error = addPin(pins, pin))
      return qs(llvm::toString(std::move(error)));
  return {};
}

Request requestOf(const QCommandLineParser &parser, const Settings &settings) {
  Client::usesDiskCache = !parser.isSet("no-cache");
  Request request;
  if (const QString cpu = parser.isSet("cpu") ? parser.value("cpu") : settings.cpu; !cpu.isEmpty())
    request.cpu = cpu.toStdString();
  for (const std::string &pin : valuesOf(parser, "arg"))
    llvm::cantFail(addPin(request.arguments, pin));
  if (parser.isSet("tolerance"))
    request.tolerance = parser.value("tolerance").toDouble();
  if (parser.isSet("clock"))
    request.clock = parser.value("clock").toDouble();
  request.features = parser.values("mattr").join(',').toStdString();
  request.fastMath = parser.isSet("fast-math");
  request.foldWeights = parser.isSet("fold-weights");
  request.extensions = {valuesOf(parser, "load-dialect-plugin"), valuesOf(parser, "load-pass-plugin"),
                        valuesOf(parser, "irdl-file")};
  request.tool = (parser.isSet("tool") ? parser.value("tool") : settings.tool).toStdString();
  return request;
}

llvm::Error openFiles(MainWindow &window, const QCommandLineParser &parser) {
  const QStringList files = parser.positionalArguments();
  if (files.isEmpty())
    return llvm::Error::success();
  if (llvm::Error error = window.files().load(files.first()))
    return error;
  if (files.size() == 2)
    return window.files().loadOther(files.last());
  if (const StepChoice choice{stepsOf(parser)}; !choice.steps.empty())
    window.session().choose(choice);
  return llvm::Error::success();
}

int takeScreenshot(MainWindow &window, const QString &path) {
  while (!window.session().activity().isEmpty())
    QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  // A layout that changes asks for its parent's, one round of events later.
  for (int round = 0; round < 4; ++round)
    QApplication::processEvents();
  if (QImageWriter writer(path, "png"); !writer.write(window.grab().toImage()))
    return fail(BadInput, "cannot write " + path + ": " + writer.errorString());
  const Status &status = window.session().status();
  if (status.state != Status::Failed && status.state != Status::TextHasErrors)
    return Done;
  return fail(status.usage ? BadUsage : BadInput, status.message);
}

} // namespace

int main(int argc, char **argv) {
  // Parsed before there is an application, which can't start without a display.
  QCommandLineParser parser;
  declareOptions(parser);
  if (!parser.parse(QStringList(argv, argv + argc)))
    return fail(BadUsage, parser.errorText() + " See --help.");
  if (const QString error = usageError(parser); !error.isEmpty())
    return fail(BadUsage, error);
  const bool screenshot = parser.isSet("screenshot");
  if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
    if (screenshot || parser.isSet("help") || parser.isSet("version"))
      qputenv("QT_QPA_PLATFORM", "offscreen");
    else if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY"))
      return fail(BadUsage, "there is no display. Without one, use --screenshot PNG, or mlir-loupe.");
    else if (qEnvironmentVariableIsEmpty("DISPLAY"))
      qputenv("QT_QPA_PLATFORM", "wayland");
  }

  int ownArguments = 1;
  const QApplication application(ownArguments, argv);
  setUpApplication();
  if (parser.isSet("help"))
    parser.showHelp();
  if (parser.isSet("version"))
    parser.showVersion();

  // A screenshot looks the same for everyone, and leaves the settings alone.
  const Settings settings = screenshot ? Settings{} : Settings::load();
  applyTheme(!parser.isSet("theme")            ? settings.theme
             : parser.value("theme") == "dark" ? ThemeChoice::Dark
                                               : ThemeChoice::Light);
  Request request = requestOf(parser, settings);
  if (parser.isSet("timings")) {
    llvm::Expected<Timings> timings = readTimings(parser.value("timings").toStdString());
    if (!timings)
      return fail(BadInput, qs(llvm::toString(timings.takeError())));
    request.timings = std::make_shared<Timings>(std::move(*timings));
  }
  const Board board{parser.value("board").toStdString(), parser.value("board-prefix").toStdString()};
  MainWindow window(request, settings, parser.isSet("board") ? std::optional(board) : std::nullopt);
  if (parser.isSet("size") || screenshot)
    window.resize(parser.isSet("size") ? sizeOf(parser) : QSize(1600, 1000));
  window.show();
  if (llvm::Error error = openFiles(window, parser))
    return fail(BadInput, qs(llvm::toString(std::move(error))));
  return screenshot ? takeScreenshot(window, parser.value("screenshot")) : QApplication::exec();
}
