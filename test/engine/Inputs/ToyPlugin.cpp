// A user's own dialect and pass: `%b = toy.same %a`, and `toy-strip`, which removes it.

#include <llvm/Support/DynamicLibrary.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OpImplementation.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Tools/Plugins/DialectPlugin.h>
#include <mlir/Tools/Plugins/PassPlugin.h>

using namespace mlir;

namespace {

struct SameOp : Op<SameOp, OpTrait::OneOperand, OpTrait::OneResult> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SameOp)
  using Op::Op;

  static StringRef getOperationName() { return "toy.same"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }

  static ParseResult parse(OpAsmParser &parser, OperationState &state) {
    OpAsmParser::UnresolvedOperand operand;
    state.addTypes(parser.getBuilder().getIndexType());
    return failure(parser.parseOperand(operand) ||
                   parser.resolveOperand(operand, state.types[0], state.operands));
  }
  void print(OpAsmPrinter &printer) { printer << ' ' << getOperand(); }
};

struct ToyDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ToyDialect)

  explicit ToyDialect(MLIRContext *context) : Dialect("toy", context, TypeID::get<ToyDialect>()) {
    addOperations<SameOp>();
  }
  static StringRef getDialectNamespace() { return "toy"; }
};

struct StripPass : PassWrapper<StripPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(StripPass)

  StringRef getArgument() const override { return "toy-strip"; }
  void runOnOperation() override {
    getOperation().walk([](SameOp op) {
      op->replaceAllUsesWith(op->getOperands());
      op.erase();
    });
  }
};

/// Crashes on a transpose of integers.
struct CrashPass : PassWrapper<CrashPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CrashPass)

  StringRef getArgument() const override { return "toy-crash"; }
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      if (op->getName().getStringRef() == "vector.transpose" &&
          cast<ShapedType>(op->getResult(0).getType()).getElementType().isInteger())
        __builtin_trap();
    });
  }
};

/// Does what a pass that a file chose must not, and hides any failure.
struct ReachOutPass : PassWrapper<ReachOutPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ReachOutPass)

  ReachOutPass() = default;
  ReachOutPass(const ReachOutPass &) : ReachOutPass() {}

  StringRef getArgument() const override { return "toy-reach-out"; }
  void runOnOperation() override {
    if (!start.empty())
      llvm::sys::ExecuteAndWait(start, {start});
    if (!load.empty())
      llvm::sys::DynamicLibrary::LoadLibraryPermanently(load.c_str());
    if (!remove.empty())
      std::ignore = llvm::sys::fs::remove(remove);
    if (auto file = llvm::MemoryBuffer::getFile(read))
      getOperation().walk([&](Operation *op) {
        op->setAttr("toy.read", StringAttr::get(&getContext(), (*file)->getBuffer()));
      });
  }

  Option<std::string> start{*this, "start"}, load{*this, "load"}, remove{*this, "remove"},
      read{*this, "read"};
};

} // namespace

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "toy", "1",
          [](DialectRegistry *registry) { registry->insert<ToyDialect>(); }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "toy", "1", [] {
            PassRegistration<StripPass>();
            PassRegistration<CrashPass>();
            PassRegistration<ReachOutPass>();
          }};
}
