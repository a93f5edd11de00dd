#include "engine/steps/PassList.h"

#include "engine/steps/Pipeline.h"
#include "engine/text/RunLines.h"

namespace loupe::engine {
namespace {

using llvm::StringRef;

bool steersReadingOrPrinting(StringRef name) {
  return llvm::is_contained({"o", "allow-unregistered-dialect", "split-input-file", "output-split-marker",
                             "no-implicit-module", "dump-pass-pipeline", "debug", "debug-only", "stats",
                             "verify-diagnostics", "verify-each", "verify-roundtrip", "emit-bytecode",
                             "emit-bytecode-version"},
                            name) ||
         name.starts_with("mlir-");
}

/// We take these on our own command line, where the user gave them.
bool extendsOurMlir(StringRef name) {
  return llvm::is_contained({"load-dialect-plugin", "load-pass-plugin", "irdl-file"}, name);
}

llvm::Error noSuchPass(StringRef name, const Tool *tool) {
  return llvm::createStringError(tool ? "the tool " + tool->name + " has no pass '" + name.str() + "'"
                                      : "MLIR has no pass '" + name.str() +
                                            "'; if your own opt program has it, name that with --tool");
}

llvm::Error addPipeline(PassList &list, StringRef pipeline, const Tool *tool) {
  llvm::Expected<std::vector<std::string>> passes =
      tool ? flattenPipeline(pipeline) : splitPipeline(pipeline);
  if (passes)
    llvm::append_range(list.passes, *passes);
  return passes.takeError();
}

} // namespace

llvm::Expected<PassList> passesOfFlags(llvm::ArrayRef<std::string> words, const Tool *tool) {
  PassList list;
  while (!words.empty()) {
    const StringRef word = words.consume_front();
    if (!word.starts_with("-"))
      return llvm::createStringError("'" + word + "' is not a flag");
    auto [name, value] = word.ltrim('-').split('=');
    llvm::Expected<Tool::Flag> kind = tool           ? tool->kindOf(name)
                                      : isPass(name) ? Tool::Flag::Pass
                                                     : Tool::Flag::Unknown;
    if (!kind)
      return kind.takeError();
    if (*kind != Tool::Flag::Pass && !word.contains('=') && !words.empty() && !words.front().starts_with('-'))
      value = words.consume_front();

    if (name == "split-input-file" && word.contains('=') && value != "// -----")
      return llvm::createStringError("the file is split at '" + value +
                                     "', and Loupe splits only at // -----");
    if (name == "pass-pipeline" || name == "p") {
      // The outermost anchor is the module itself, also where it is `any`.
      if (llvm::Error error = addPipeline(list, withoutAnchor(value, "any"), tool))
        return error;
      // Each is given to the tool as a flag, where the name of an option would be taken as that option.
      for (const std::string &pass : list.passes)
        if (tool && llvm::cantFail(tool->kindOf(bareNameOf(pass).trim())) != Tool::Flag::Pass)
          return noSuchPass(bareNameOf(pass), tool);
      continue;
    }
    if (*kind == Tool::Flag::Pass) {
      const bool isBraced = value.empty() || value.starts_with("{");
      if (llvm::Error error =
              addPipeline(list, isBraced ? (name + value).str() : (name + "{" + value + "}").str(), tool))
        return error;
    } else if (steersReadingOrPrinting(name) || (!tool && extendsOurMlir(name))) {
      continue;
    } else if (*kind == Tool::Flag::Option) {
      list.toolOptions.push_back(("--" + name + (value.empty() ? "" : "=") + value).str());
    } else {
      return noSuchPass(name, tool);
    }
  }
  return list;
}

llvm::Expected<PassList> passesOf(StringRef spelling, const Tool *tool) {
  if (spelling.ltrim().starts_with("-"))
    return passesOfFlags(text::wordsOf(spelling), tool);
  PassList list;
  if (llvm::Error error = addPipeline(list, spelling, tool))
    return error;
  return list;
}

std::string flagFor(StringRef pass) {
  if (pass.ends_with(")"))
    return ("--pass-pipeline=builtin.module(" + pass + ")").str();
  // Only as a flag is a pass nested under the op that it is for.
  const auto [name, options] = pass.split('{');
  return ("--" + name.trim() + (options.empty() ? "" : "=" + options.drop_back().str())).str();
}

} // namespace loupe::engine
