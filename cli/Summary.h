// A report as plain text.
#pragma once

#include "report/Request.h"
#include "viz/model/View.h"

#include <llvm/Support/raw_ostream.h>

namespace loupe::cli {

void printListing(llvm::raw_ostream &out, const Report &report);
/// Unless `all` is set, these fit a model on one screen. A profile is followed by its advice.
void printProfile(llvm::raw_ostream &out, const view::ReportView &report, bool all);
void printAdvice(llvm::raw_ostream &out, const view::ReportView &report, bool all);
void printSummary(llvm::raw_ostream &out, const view::ReportView &report, const Request &request, bool all);

/// Each as `file:line:column: error: message`, over its line of the source.
void printDiagnostics(llvm::raw_ostream &out, const Report &report, const Request &request);

} // namespace loupe::cli
