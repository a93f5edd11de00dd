#include "engine/document/FuncForm.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/IR/IRMapping.h>
#include <mlir/Transforms/RegionUtils.h>

namespace loupe::engine {
namespace {

using namespace mlir;

constexpr StringLiteral topLevelName = "top-level";

bool isForeignFunction(Operation *op) {
  if (op->isRegistered() || op->getNumRegions() == 0 || op->getRegion(0).empty() ||
      op->getNumOperands() > 0 || op->getNumResults() > 0)
    return false;
  const bool hasSignature =
      op->getAttr("function_type") || (symbolOf(op) && op->getRegion(0).getNumArguments() > 0);
  if (!hasSignature)
    return false;
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(op->getRegions(), captured);
  return captured.empty();
}

bool holdsFunction(Operation *holder) {
  return holder
      ->walk<WalkOrder::PreOrder>([](Operation *op) {
        return isa<FunctionOpInterface, ModuleOp>(op) || isForeignFunction(op) ? WalkResult::interrupt()
                                                                               : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Returns the module's ops outside any function, or none if no registered op among them does work.
SmallVector<Operation *> topLevelCodeOf(ModuleOp module) {
  llvm::SmallSetVector<Operation *, 8> code;
  bool works = false;
  for (Operation &op : *module.getBody())
    if (!symbolOf(&op) && op.getName().getDialectNamespace() != "transform" && !holdsFunction(&op)) {
      code.insert(&op);
      op.walk([&](Operation *inner) {
        works |= inner->isRegistered() && inner->getNumOperands() + inner->getNumResults() > 0;
      });
    }
  for (Operation *op : code)
    for (Operation *user : op->getUsers())
      works &= code.contains(module.getBody()->findAncestorOpInBlock(*user));
  return works ? SmallVector<Operation *>(code.getArrayRef()) : SmallVector<Operation *>();
}

struct Holders {
  SmallVector<Operation *> foreignFunctions;
  SmallVector<ModuleOp> modules;
};

Holders holdersIn(ModuleOp root) {
  Holders holders;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto module = dyn_cast<ModuleOp>(op); module && !topLevelCodeOf(module).empty())
      holders.modules.push_back(module);
    const bool isForeign = isForeignFunction(op);
    if (isForeign)
      holders.foreignFunctions.push_back(op);
    return isForeign || isa<FunctionOpInterface>(op) ? WalkResult::skip() : WalkResult::advance();
  });
  return holders;
}

class FuncFormBuilder {
public:
  explicit FuncFormBuilder(Part &part) : part(part), builder(part.root->getContext()) {}

  void run() {
    IRMapping copies;
    part.funcForm = cast<ModuleOp>(part.root.get()->clone(copies));
    for (const auto &[original, copy] : copies.getOperationMap()) {
      part.formOrigins[copy] = original;
      if (const WrittenOp *written = part.find(original))
        part.ops.try_emplace(copy, WrittenOp(*written));
    }
    for (const auto &[original, copy] : copies.getValueMap())
      if (part.names.contains(original))
        part.names.try_emplace(copy, part.names.lookup(original));

    builder.getContext()->loadDialect<func::FuncDialect>();
    const Holders holders = holdersIn(*part.funcForm);
    llvm::for_each(holders.foreignFunctions, [&](Operation *it) { convertFunction(it); });
    llvm::for_each(holders.modules, [&](ModuleOp it) { gather(it); });
    convertCalls();
  }

private:
  /// A new op may get the address of an erased one, so nothing may be remembered of that.
  void erase(Operation *op, Operation *heir = nullptr, ValueRange values = {}) {
    if (const WrittenOp *written = part.find(op); written && heir) {
      part.ops.try_emplace(heir, WrittenOp(*written));
      part.formOrigins.try_emplace(heir, part.formOrigins.lookup(op));
    }
    for (auto [result, value] : llvm::zip(op->getResults(), values)) {
      if (part.names.contains(result))
        part.names.try_emplace(value, part.names.lookup(result));
      part.names.erase(result);
      result.replaceAllUsesWith(value);
    }
    op->walk([&](Operation *inner) {
      part.ops.erase(inner);
      part.formOrigins.erase(inner);
    });
    op->erase();
  }

  func::FuncOp addFunction(Operation *before, StringRef wantedName) {
    std::string name = wantedName.str();
    while (!symbolOf(before) && llvm::any_of(*before->getBlock(), [&](Operation &op) {
      return symbolOf(&op) == builder.getStringAttr(name);
    }))
      name += "'";
    builder.setInsertionPoint(before);
    return func::FuncOp::create(builder, before->getLoc(), name, builder.getFunctionType({}, {}));
  }

  void convertFunction(Operation *foreign) {
    const StringRef dialect = foreign->getName().getDialectNamespace();
    dialects.insert(dialect);
    func::FuncOp function = addFunction(foreign, symbolOf(foreign) ? symbolOf(foreign).getValue()
                                                                   : foreign->getName().getStringRef());
    function.getBody().takeBody(foreign->getRegion(0));
    if (const auto visibility = foreign->getAttrOfType<StringAttr>(SymbolTable::getVisibilityAttrName()))
      function.setSymVisibilityAttr(visibility);
    SmallVector<Type> results;
    for (Block &block : function.getBody()) {
      Operation *last = block.empty() ? nullptr : &block.back();
      builder.setInsertionPointToEnd(&block);
      if (last && last->getName().getStringRef() == (dialect + ".return").str()) {
        results.assign(last->operand_type_begin(), last->operand_type_end());
        erase(last, func::ReturnOp::create(builder, last->getLoc(), last->getOperands()));
      } else if (!last || (last->getNumSuccessors() == 0 && !last->hasTrait<OpTrait::IsTerminator>())) {
        func::ReturnOp::create(builder, function.getLoc());
      }
    }
    function.setType(builder.getFunctionType(function.front().getArgumentTypes(), results));
    erase(foreign, function);
  }

  /// Top-level buffers become arguments and unused values become results, or the code would be dead.
  void gather(ModuleOp module) {
    const SmallVector<Operation *> ops = topLevelCodeOf(module);
    const auto written =
        llvm::to_vector(llvm::make_filter_range(ops, [&](Operation *it) { return part.find(it); }));
    if (written.empty())
      return;
    func::FuncOp function = addFunction(ops.front(), topLevelName);
    const WrittenOp first = *part.find(written.front()), last = *part.find(written.back());
    part.ops[function] = {{first.span.begin, last.span.end}, first.origin};

    Block *body = function.addEntryBlock();
    for (Operation *op : ops)
      op->moveBefore(body, body->end());
    for (memref::AllocOp buffer : llvm::to_vector(body->getOps<memref::AllocOp>())) {
      if (buffer->getNumOperands() > 0)
        continue;
      for (Operation *user : llvm::to_vector(buffer->getUsers()))
        if (isa<memref::DeallocOp>(user))
          erase(user);
      erase(buffer, nullptr, {body->addArgument(buffer.getType(), buffer.getLoc())});
    }
    SmallVector<Value> results;
    for (Operation &op : *body)
      if (op.isRegistered() && op.getNumOperands() > 0)
        llvm::copy_if(op.getResults(), std::back_inserter(results), [](Value it) { return it.use_empty(); });
    builder.setInsertionPointToEnd(body);
    func::ReturnOp::create(builder, function.getLoc(), results);
    function.setType(builder.getFunctionType(body->getArgumentTypes(), ValueRange(results).getTypes()));
  }

  void convertCalls() {
    SymbolTableCollection tables;
    part.funcForm->walk([&](Operation *op) {
      const auto name = op->getAttrOfType<FlatSymbolRefAttr>("callee");
      if (op->isRegistered() || !name || op->getName().stripDialect() != "call" ||
          !dialects.contains(op->getName().getDialectNamespace()))
        return;
      auto callee = tables.lookupNearestSymbolFrom<func::FuncOp>(op, name);
      if (!callee ||
          callee.getFunctionType() != builder.getFunctionType(op->getOperandTypes(), op->getResultTypes()))
        return;
      builder.setInsertionPoint(op);
      auto call = func::CallOp::create(builder, op->getLoc(), callee, op->getOperands());
      erase(op, call, call.getResults());
    });
  }

  Part &part;
  OpBuilder builder;
  llvm::StringSet<> dialects;
};

} // namespace

void addFuncForm(Part &part) {
  if (!part.root)
    return;
  if (const Holders holders = holdersIn(*part.root);
      !holders.foreignFunctions.empty() || !holders.modules.empty())
    FuncFormBuilder(part).run();
}

} // namespace loupe::engine
