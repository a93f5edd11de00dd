// The view's tables, as plain text.
#pragma once

#include "cli/Terminal.h"
#include "viz/model/View.h"

namespace loupe::cli {

Style styleOf(view::Tone tone);

/// Prints all its rows, without the columns named in `omitted`.
void printRows(llvm::raw_ostream &out, const view::Table &table,
               llvm::ArrayRef<std::string_view> omitted = {});

void printFigures(llvm::raw_ostream &out, const view::FunctionView &function);
void printVariants(llvm::raw_ostream &out, const view::Table &variants);

/// Prints the first `count` layers with every column, and under each what else is known of it.
void printLayersInFull(llvm::raw_ostream &out, const view::FunctionView &function, size_t count);
/// These two print a few layers in few columns.
void printLargestChanges(llvm::raw_ostream &out, const view::FunctionView &function);
void printSlowestLayers(llvm::raw_ostream &out, const view::FunctionView &function);
/// Prints the transforms that would gain most in a profile. With `all`, it prints every candidate.
void printCandidates(llvm::raw_ostream &out, const view::FunctionView &function, bool all);

} // namespace loupe::cli
