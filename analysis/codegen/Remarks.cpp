#include "analysis/codegen/Remarks.h"

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>

namespace loupe::analysis::cost {
namespace {

struct RemarkCollector : llvm::DiagnosticHandler {
  explicit RemarkCollector(std::map<int, std::string> &remarks) : remarks(remarks) {}

  bool isAnalysisRemarkEnabled(llvm::StringRef pass) const override { return pass == "loop-vectorize"; }
  bool isMissedOptRemarkEnabled(llvm::StringRef pass) const override { return pass == "loop-vectorize"; }
  bool isAnyRemarkEnabled() const override { return true; }

  bool handleDiagnostics(const llvm::DiagnosticInfo &diagnostic) override {
    const auto *remark = llvm::dyn_cast<llvm::DiagnosticInfoOptimizationBase>(&diagnostic);
    if (!remark)
      return false;
    const std::string message = remark->getMsg();
    llvm::StringRef reason = message;
    if (!remark->isEnabled() || !remark->isLocationAvailable() ||
        (!reason.consume_front("loop not vectorized: ") &&
         remark->getRemarkName() != "VectorizationNotBeneficial"))
      return true;
    // What follows the first sentence is advice on Clang's pragmas.
    remarks.try_emplace(static_cast<int>(remark->getLocation().getLine()),
                        reason.split('\n').first.split(". ").first.rtrim('.').str());
    return true;
  }

  std::map<int, std::string> &remarks;
};

} // namespace

std::map<int, std::string> collectVectorizerRemarks(llvm::LLVMContext &context,
                                                    llvm::function_ref<void()> optimize) {
  std::map<int, std::string> remarks;
  std::unique_ptr<llvm::DiagnosticHandler> earlier = context.getDiagnosticHandler();
  context.setDiagnosticHandler(std::make_unique<RemarkCollector>(remarks));
  optimize();
  context.setDiagnosticHandler(std::move(earlier));
  return remarks;
}

} // namespace loupe::analysis::cost
