// A user's own dialect and pass: `%b = toy.same %a`, and `toy-strip`, which removes it.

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

} // namespace

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "toy", "1",
          [](DialectRegistry *registry) { registry->insert<ToyDialect>(); }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "toy", "1", [] {
            PassRegistration<StripPass>();
            PassRegistration<CrashPass>();
          }};
}
