#include "cli/Options.h"

#include "client/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Regex.h>

#include <cmath>
#include <filesystem>
#include <getopt.h>

namespace loupe::cli {
namespace {

using llvm::StringRef;

enum Verbs {
  ForList = 1,
  ForRun = 2,
  ForDiff = 4,
  ForProfile = 8,
  ForReplay = 16,
  ForCompared = ForRun | ForDiff | ForReplay,
  ForEstimated = ForCompared | ForProfile,
  ForAll = ForList | ForEstimated
};

struct Flag {
  const char *section;
  char letter;
  const char *name;
  /// Empty for a flag with no value.
  StringRef value;
  Verbs verbs;
  const char *help;
  /// Returns false if the value is invalid.
  bool (*store)(Options &, StringRef);
};

template <auto field> bool setText(Options &options, StringRef value) {
  options.*field = value;
  return !value.empty();
}

template <auto field> bool setTrue(Options &options, StringRef) { return options.*field = true; }

template <auto field> bool addExtension(Options &options, StringRef value) {
  (options.request.extensions.*field).push_back(value.str());
  return true;
}

bool readShare(StringRef text, std::optional<double> &share) {
  return llvm::to_float(text, share.emplace()) && !text.empty() && std::isfinite(*share) && *share >= 0;
}

// clang-format off
const std::vector<Flag> flags = {
  {"Choose", 't', "transform", "NAME[:KEY=VALUE,...]", Verbs(ForList | ForRun | ForProfile), "repeat it for several steps; by default, the fastest at each site",
   [](Options &it, StringRef value) { it.request.steps.push_back(transformStep(value)); return true; }},
  {"", 0, "passes", "PIPELINE", ForRun, "a step of MLIR passes: cse,canonicalize or '--cse --canonicalize'",
   [](Options &it, StringRef value) { it.request.steps.push_back(passesStep(value.str())); return !value.trim().empty(); }},
  {"", 0, "schedule", "FILE", ForRun, "a step that applies a transform script",
   [](Options &it, StringRef value) { it.request.steps.push_back(scheduleStep(value.str())); return !value.empty(); }},
  {"", 0, "run-line", "N", ForRun, "a step with the passes of the file's Nth RUN command",
   [](Options &it, StringRef value) { int number = 0; const bool good = llvm::to_integer(value, number, 10); it.request.steps.push_back(runLineStep(number)); return good && number > 0; }},
  {"", 0, "pipeline", "PIPELINE", ForRun, "like --passes, but after all other steps",
   [](Options &it, StringRef value) { it.pipeline = value; return !value.trim().empty(); }},
  {"", 0, "fast-math", "", ForEstimated, "a plain run may approximate, as Winograd does, and so may passes",
   [](Options &it, StringRef) { return it.request.fastMath = true; }},
  {"", 0, "fold-weights", "", ForEstimated, "prepare constant operands once, into new resources; the old bytes stay",
   [](Options &it, StringRef) { return it.request.foldWeights = true; }},
  {"", 0, "function", "NAME", ForAll, "only this function; a::g for one in a nested module",
   [](Options &it, StringRef value) { value.consume_front("@"); it.request.selection.function = value; return true; }},
  {"", 0, "line", "N", Verbs(ForList | ForRun), "only the site on this line",
   [](Options &it, StringRef value) { auto &line = it.request.selection.line; return llvm::to_integer(value, line.emplace(), 10) && line > 0; }},

  {"Measure", 0, "cpu", "NAME", ForAll, "the core to estimate for and to tune for (spacemit-x60)",
   [](Options &it, StringRef value) { it.request.cpu = value; return true; }},
  {"", 0, "mattr", "FEATURES", ForEstimated, "as llc's, for the estimate and all emitted code: -zicond,+zvl512b",
   [](Options &it, StringRef value) { it.request.features += (it.request.features.empty() ? "" : ",") + value.str(); return !value.empty(); }},
  {"", 0, "clock", "MHZ", ForEstimated, "for times; by default, that of the core's measured chip",
   [](Options &it, StringRef value) { return readShare(value, it.request.clock) && it.request.clock >= 0.001; }},
  {"", 0, "arg", "INDEX=VALUE", ForEstimated, "pin a scalar (0=100), a shape (1=1x8x64) or an array (2=@x.npy)",
   [](Options &it, StringRef value) { it.pins.push_back(value.str()); return true; }},
  {"", 0, "lowering", "PIPELINE", ForEstimated, "your own passes, which run on each side before it is estimated",
   [](Options &it, StringRef value) { it.request.lowering = value; return !value.trim().empty(); }},
  {"", 0, "memory", "FILE", ForEstimated, "the caches of your board, as JSON",
   [](Options &it, StringRef value) { it.request.memoryFile = value; return !value.empty(); }},
  {"", 0, "tolerance", "T", ForCompared, "float error allowed, as a share of the largest result",
   [](Options &it, StringRef value) { return readShare(value, it.request.tolerance); }},
  {"", 0, "only-run", "N", ForCompared, "make only this run of the check, as a report's command does",
   [](Options &it, StringRef value) { auto &run = it.request.onlyRun; return llvm::to_integer(value, run.emplace(), 10) && run >= 0 && run < 1000; }},
  {"", 0, "save-inputs", "FOLDER", ForCompared, "save the arguments of a run that differs, as argN.npy",
   [](Options &it, StringRef value) { it.failingInputs = value; return it.request.wanted.failingInputs = !value.empty(); }},
  {"", 0, "no-cost", "", ForCompared, "skip the estimate, and choose by rule",
   [](Options &it, StringRef) { it.request.wanted.cost = false; return it.request.choosesByRule = true; }},
  {"", 0, "no-check", "", ForCompared, "skip the result check, and so run none of the file's code",
   [](Options &it, StringRef) { it.request.wanted.check = false; return true; }},
  {"", 0, "no-cache", "", ForAll, "neither read nor write the estimates that are kept on disk", setTrue<&Options::noCache>},
  {"", 0, "compare", "", ForRun, "every variant at each site, on each of three cores",
   [](Options &it, StringRef) { return it.request.wanted.variants = true; }},
  {"", 0, "fail-on-regression", "PERCENT", ForCompared, "exit with 4 if a function's cycles, or its measured time, rise by more",
   [](Options &it, StringRef value) { value.consume_back("%"); return readShare(value, it.allowedRegression); }},

  {"Time on a board", 0, "board", "DESTINATION", ForEstimated, "build a benchmark, run it there through ssh, and show its timings",
   [](Options &it, StringRef value) { it.board.destination = value; return !value.empty(); }},
  {"", 0, "board-prefix", "WORDS", ForEstimated, "stands before the program there: 'taskset -c 0'",
   [](Options &it, StringRef value) { it.board.prefix = value; return true; }},
  {"", 0, "emit-benchmark", "FILE", ForEstimated, "a static RISC-V Linux program that times each layer of each side", setText<&Options::benchmark>},
  {"", 0, "benchmark-seconds", "S", ForEstimated, "how long that program takes (10)",
   [](Options &it, StringRef value) { double &seconds = it.request.benchmarkSeconds; return llvm::to_float(value, seconds) && seconds > 0 && seconds <= 1e6; }},
  {"", 0, "timings", "FILE", ForEstimated, "the JSON that it printed, to show beside the estimates", setText<&Options::timings>},

  {"Write", 'o', "output", "FILE", ForRun, "the whole transformed file", setText<&Options::output>},
  {"", 0, "in-place", "", ForRun, "replace the input, only if the results are the same", setTrue<&Options::inPlace>},
  {"", 0, "emit-bytecode", "", ForRun, "write the transformed file as bytecode", setTrue<&Options::emitBytecode>},
  {"", 0, "all", "", ForEstimated, "print every layer, site and op count of a model, and not only those that matter most", setTrue<&Options::all>},
  {"", 0, "json", "FILE", ForAll, "the report", setText<&Options::json>},
  {"", 0, "svg", "FILE", ForEstimated, "the graphs, before and after", setText<&Options::svg>},
  {"", 0, "dot", "FILE", ForEstimated, "the graphs, for Graphviz", setText<&Options::dot>},
  {"", 0, "asm", "FILE", ForEstimated, "each side's RVV assembly", setText<&Options::assembly>},
  {"", 0, "emit-llvm", "FILE", ForEstimated, "the after side's LLVM IR, as it is estimated", setText<&Options::llvmIr>},
  {"", 0, "emit-object", "FILE", ForEstimated, "the same as a RISC-V object, to call from C", setText<&Options::object>},
  {"", 0, "emit-header", "FILE", ForEstimated, "the C declarations for that object", setText<&Options::header>},
  {"", 0, "symbol", "NAME", ForEstimated, "the name of the function in those three",
   [](Options &it, StringRef value) { it.request.symbol = value; return llvm::Regex("^[A-Za-z_][A-Za-z0-9_]*$").match(value); }},
  {"", 0, "print-lowering", "", ForEstimated, "stock commands that make the same code",
   [](Options &it, StringRef) { it.commands = "-"; return true; }},
  {"", 0, "html", "FILE", ForEstimated, "a walkthrough for reviewers, in one file", setText<&Options::html>},
  {"", 0, "markdown", "FILE", ForEstimated, "a summary for a pull request", setText<&Options::markdown>},

  {"Extend", 0, "tool", "PROGRAM", ForAll, "your own opt, to read the file and run the passes",
   [](Options &it, StringRef value) { it.request.tool = value; return !value.empty(); }},
  {"", 0, "before-tool", "PROGRAM", Verbs(ForRun | ForDiff), "another build, whose output is the before side",
   [](Options &it, StringRef value) { it.request.beforeTool = value; return !value.empty(); }},
  {"", 0, "load-dialect-plugin", "LIBRARY", ForAll, "as in mlir-opt", addExtension<&Extensions::dialectPlugins>},
  {"", 0, "load-pass-plugin", "LIBRARY", ForAll, "as in mlir-opt", addExtension<&Extensions::passPlugins>},
  {"", 0, "irdl-file", "FILE", ForAll, "as in mlir-opt", addExtension<&Extensions::irdlFiles>},

  {"About", 'h', "help", "", ForAll, "this text", setTrue<&Options::help>},
  {"", 0, "version", "", ForAll, "the version", setTrue<&Options::version>},
};
// clang-format on

std::vector<StringRef> reportPaths(const Options &options) {
  return {options.json,     options.svg,      options.dot,      options.assembly,
          options.html,     options.markdown, options.llvmIr,   options.object,
          options.commands, options.header,   options.benchmark};
}

/// Returns the files that the command reads besides its MLIR inputs.
std::vector<std::string> otherInputsOf(const Request &request) {
  std::vector<std::string> paths = request.extensions.irdlFiles;
  paths.push_back(request.memoryFile);
  for (const StepSpec &step : request.steps)
    if (step.kind == StepKind::Schedule)
      paths.push_back(step.name);
  for (const auto &[index, pin] : request.arguments)
    if (pin.data)
      paths.push_back(pin.text.substr(1));
  return paths;
}

/// The shell may have redirected a standard stream to a file.
std::string inputPath(const std::string &file) { return file == "-" ? "/dev/stdin" : file; }
StringRef outputPath(StringRef file) { return file == "-" ? "/dev/stdout" : file; }

llvm::Error readFlags(int argc, char **argv, Options &options, std::vector<const Flag *> &used) {
  // Each flag's code is its letter, or its index past all letters.
  constexpr int firstCode = 256;
  std::vector<option> known;
  std::string letters = ":";
  for (auto [index, flag] : llvm::enumerate(flags)) {
    known.push_back({flag.name, flag.value.empty() ? no_argument : required_argument, nullptr,
                     flag.letter ? flag.letter : firstCode + static_cast<int>(index)});
    if (flag.letter)
      letters += flag.letter + std::string(flag.value.empty() ? "" : ":");
  }
  known.emplace_back();

  while (true) {
    const int code = getopt_long(argc, argv, letters.c_str(), known.data(), nullptr);
    if (code == -1)
      return llvm::Error::success();
    const std::string typed = code == '?' && optopt > 0 && optopt < firstCode
                                  ? "-" + std::string(1, static_cast<char>(optopt))
                                  : argv[optind - 1];
    if (code == ':')
      return llvm::createStringError(typed + " needs a value");
    if (code == '?')
      return llvm::createStringError(
          "unknown option '" + typed + "'; valid: --" +
          llvm::join(llvm::map_range(flags, [](const Flag &it) { return StringRef(it.name); }), ", --"));
    const Flag &flag =
        flags[llvm::find_if(known, [&](const option &it) { return it.val == code; }) - known.begin()];
    const StringRef value = optarg ? optarg : "";
    if (!flag.store(options, value))
      return llvm::createStringError("bad value '" + value + "' in --" + flag.name + " " + flag.value);
    used.push_back(&flag);
  }
}

llvm::Error checkCombinations(const Options &options) {
  const Wanted &wanted = options.request.wanted;
  if (llvm::count(options.files, "-") > 1)
    return llvm::createStringError("only one file can be standard input");
  if (options.emitBytecode && options.output.empty())
    return llvm::createStringError("--emit-bytecode needs -o");
  const bool isTimed = !options.timings.empty() || !options.board.destination.empty();
  if (!wanted.cost &&
      ((options.allowedRegression && !isTimed) || wanted.variants || !options.assembly.empty()))
    return llvm::createStringError(
        "--asm, --compare and --fail-on-regression need the cost that --no-cost skips");
  const Request &request = options.request;
  const int64_t transforms = std::ranges::count(request.steps, StepKind::Transform, &StepSpec::kind);
  if (request.selection.line && !request.steps.empty() && transforms == 0)
    return llvm::createStringError("a pass has no sites for --line to choose from; use --function");
  if (request.verb == Verb::Run && !request.beforeTool.empty() && transforms == std::ssize(request.steps))
    return llvm::createStringError("--before-tool needs passes to run: --passes, --schedule or --run-line");
  if (!request.beforeTool.empty() && (options.inPlace || wanted.variants))
    return llvm::createStringError(
        "--in-place and --compare need the input as the before side, so no --before-tool");

  if (!request.symbol.empty() && (options.llvmIr + options.object + options.header).empty())
    return llvm::createStringError("--symbol needs --emit-object, --emit-header or --emit-llvm");
  if (options.board.destination.empty() && !options.board.prefix.empty())
    return llvm::createStringError("--board-prefix needs --board");
  if (!options.board.destination.empty() && !options.timings.empty())
    return llvm::createStringError("--board takes timings of its own, so no --timings");
  if (llvm::Error error = options.board.destination.empty() ? llvm::Error::success()
                                                            : checkDestination(options.board.destination))
    return error;

  std::vector<std::string> taken = otherInputsOf(request);
  taken.push_back(options.timings);
  const auto isTaken = [&](StringRef path) {
    return llvm::any_of(
        taken, [&](StringRef other) { return sameFile(path, other) || sameFile(outputPath(path), other); });
  };
  if (isTaken(options.output))
    return llvm::createStringError("-o would overwrite " + options.output);
  if (options.inPlace && (options.output == "-" || descriptorNamedBy(options.output)))
    return llvm::createStringError("-o " + options.output + " is a stream into the input; use --in-place");
  taken.push_back(options.output);
  llvm::transform(options.files, std::back_inserter(taken), inputPath);
  for (StringRef path : reportPaths(options)) {
    if (isTaken(path))
      return llvm::createStringError(path == "-" && llvm::is_contained(taken, "-")
                                         ? "only one output can go to standard output"
                                         : "a report would overwrite " + outputPath(path).str());
    taken.push_back(path.str());
  }
  return llvm::Error::success();
}

} // namespace

bool sameFile(StringRef a, StringRef b) {
  if (a.empty() || b.empty() || a == "-" || b == "-")
    return !a.empty() && a == b;
  if (llvm::sys::fs::exists(a))
    return llvm::sys::fs::is_regular_file(a) && llvm::sys::fs::equivalent(a, b);
  return std::filesystem::path(a.str()).lexically_normal() ==
         std::filesystem::path(b.str()).lexically_normal();
}

bool Options::writesToStandardOutput() const {
  const auto isStandardOutput = [](StringRef path) {
    return path == "-" || descriptorNamedBy(path.str()) == 1;
  };
  return isStandardOutput(output) || llvm::any_of(reportPaths(*this), isStandardOutput);
}

llvm::Expected<Options> readOptions(int argc, char **argv) {
  Options options;
  Request &request = options.request;
  request.wanted.cost = request.wanted.check = true;
  std::vector<const Flag *> used;
  if (llvm::Error error = readFlags(argc, argv, options, used))
    return error;
  const StringRef verb = optind < argc ? argv[optind] : "";
  options.help |= verb == "help";
  if (options.help || options.version)
    return options;

  static const std::map<StringRef, std::pair<Verb, Verbs>> verbs = {{"list", {Verb::List, ForList}},
                                                                    {"run", {Verb::Run, ForRun}},
                                                                    {"diff", {Verb::Diff, ForDiff}},
                                                                    {"profile", {Verb::Profile, ForProfile}},
                                                                    {"replay", {Verb::Replay, ForReplay}}};
  if (!verbs.contains(verb))
    return llvm::createStringError((verb.empty() ? "no command" : "unknown command '" + verb.str() + "'") +
                                   "; valid: list, run, diff, profile, replay");
  request.verb = verbs.at(verb).first;
  request.wanted.variants |= request.verb == Verb::Profile;
  for (const Flag *flag : used)
    if (!(flag->verbs & verbs.at(verb).second))
      return llvm::createStringError(llvm::Twine("--") + flag->name + " is not for " + verb);
  options.files.assign(argv + optind + 1, argv + argc);
  if (options.files.size() != (request.verb == Verb::Diff ? 2 : 1))
    return llvm::createStringError(verb + (request.verb == Verb::Diff
                                               ? " takes two files; for a log of passes, use replay"
                                               : " takes one file"));

  if (!options.pipeline.empty())
    request.steps.push_back(passesStep(options.pipeline));
  for (const std::string &pin : options.pins)
    if (llvm::Error error = addPin(request.arguments, pin))
      return error;
  request.wanted.graphs = !options.svg.empty() || !options.dot.empty() || !options.html.empty();
  request.wanted.object = !options.commands.empty() || !options.llvmIr.empty() || !options.object.empty() ||
                          !options.header.empty();
  request.wanted.benchmark = !options.benchmark.empty() || !options.board.destination.empty();
  request.wanted.steps = !options.html.empty() || !options.markdown.empty();
  request.wanted.baselinesOfLargeModels = options.all || request.wanted.variants || !options.svg.empty() ||
                                          !options.dot.empty() || !options.json.empty() ||
                                          !options.assembly.empty();
  if (options.inPlace && (options.files.front() == "-" || !options.output.empty()))
    return llvm::createStringError("--in-place needs a file, and no -o");
  options.inPlace |= sameFile(outputPath(options.output), inputPath(options.files.front()));
  if (llvm::Error error = checkCombinations(options))
    return error;
  return options;
}

std::string helpText(const Catalog &catalog) {
  std::string text = R"(Shows what a transform does to MLIR: what changed, whether the result is the same,
and whether it is faster on RISC-V Vector cores.

Usage:
  mlir-loupe list FILE           every site, and why a transform does not apply
  mlir-loupe run FILE            apply transforms, and compare
  mlir-loupe diff BEFORE AFTER   compare two files
  mlir-loupe profile FILE        the cycles of each layer, and what would help
  mlir-loupe replay LOG          each pass of a --mlir-print-ir-after-all log
A FILE of - is standard input or output.
)";
  for (const Flag &flag : flags) {
    if (*flag.section != '\0')
      text += llvm::formatv("\n{0}:\n", flag.section);
    const std::string letter = flag.letter ? std::string{'-', flag.letter, ',', ' '} : "";
    text += llvm::formatv("  {0,-37} {1}\n", letter + "--" + flag.name + " " + flag.value.str(), flag.help);
  }
  text += llvm::formatv("\nTransforms:\n  {0}: At each site, the one that is estimated fastest, or none.\n",
                        bestStep);
  for (const TransformInfo &transform : catalog.transforms) {
    text += llvm::formatv("  {0}: {1}\n", transform.name, transform.description);
    for (const OptionInfo &option : transform.options)
      text += llvm::formatv("    {0}={1} ({2})\n        {3}\n", option.name,
                            option.choices.empty() ? "N" : llvm::join(option.choices, "|"),
                            option.defaultValue, option.description);
  }
  text += "\nCores:\n";
  for (const CoreInfo &core : catalog.cores)
    text += llvm::formatv("  {0,-24} {1}\n", core.name, core.description);
  return text + R"(
Exit status:
  0 done, even if nothing applied   1 bad input or a failed transform   2 bad usage
  3 the results differ              4 cycles rose past --fail-on-regression
  5 a verdict was needed, and the results could not be checked

Examples:
  mlir-loupe profile model.mlir --html profile.html
  mlir-loupe run model.mlir -o faster.mlir --html review.html
  mlir-loupe run model.mlir -t pooling:strategy=direct --svg graph.svg
  mlir-loupe run model.mlir -t winograd --compare
  mlir-loupe run model.mlir --board user@host --emit-object model.o --emit-header model.h
  mlir-loupe run model.mlir --pipeline 'func.func(cse,canonicalize)'
  mlir-loupe run test.mlir --run-line 1 --tool new/my-opt --before-tool old/my-opt
  git show main:model.mlir | mlir-loupe diff - model.mlir --fail-on-regression 5
)";
}

} // namespace loupe::cli
