// A report as plain text.
#pragma once

#include "report/Request.h"
#include "viz/model/View.h"

#include <llvm/Support/raw_ostream.h>

namespace loupe::cli {

void printListing(llvm::raw_ostream &out, const Report &report);
void printProfile(llvm::raw_ostream &out, const view::ReportView &report);
void printSummary(llvm::raw_ostream &out, const view::ReportView &report, const Request &request);

/// Each as `file:line:column: error: message`, over its line of the source.
void printDiagnostics(llvm::raw_ostream &out, const Report &report, const Request &request);

} // namespace loupe::cli
