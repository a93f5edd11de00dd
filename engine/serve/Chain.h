// Runs transforms and passes in turn, each on the text that the one before left.
#pragma once

#include "engine/edit/Revise.h"
#include "engine/serve/Sites.h"

namespace loupe::engine {

/// For `diff` and `--pipeline`, where nothing says how exact the change is.
inline constexpr double foreignTolerance = 1e-4;

struct StepList {
  struct Item {
    std::string spec;
    passes::Invocation invocation;
  };
  std::vector<Item> transforms;
  std::vector<std::string> passes;
  SiteFilter filter;
};

/// What transforms did to one function.
struct Effects {
  double tolerance = 0;
  std::optional<passes::Outcome::Multiplications> multiplications;
  /// The origins of the sites that each transform rewrote.
  std::map<const passes::Transform *, std::set<int64_t>> sites;
  /// The first reason that each transform gave for leaving a site alone.
  std::map<const passes::Transform *, std::string> refusals;
};

struct Chain {
  /// A step that changed something.
  struct Link {
    Step step;
    /// That step alone.
    StepList plan;
    FileVersionPtr input;
    FileVersionPtr output;
    std::map<std::string, Effects> effects;
  };

  FileVersionPtr output;
  /// From the chain's start.
  std::vector<Edit> edits;
  std::vector<Site> sites;
  std::vector<Link> links;
  /// By `Function::key`.
  std::map<std::string, Effects> effects;
};

/// `start` is `input` or a later version of it. Sites are placed in `input`.
llvm::Expected<Chain> runChain(const FileVersion &input, const FileVersionPtr &start, const StepList &plan);

struct Stock {
  FileVersionPtr document;
  /// By `Function::key`, for each function that should have a stock side: empty, or why it has none.
  std::map<std::string, std::string> errors;
};

/// The plan's output, had MLIR's own transform taken the sites in `effects` for which there is one.
Stock runStock(const FileVersion &input, const FileVersionPtr &start, const StepList &plan,
               const std::map<std::string, Effects> &effects);

} // namespace loupe::engine
