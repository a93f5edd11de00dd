#include "analysis/lowering/Lowering.h"

#include "analysis/lowering/AsWritten.h"
#include "analysis/lowering/Deallocation.h"
#include "analysis/lowering/Shuffles.h"

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/Linalg/Transforms/Transforms.h>
#include <mlir/Dialect/Vector/Transforms/LoweringPatterns.h>
#include <mlir/IR/Verifier.h>
#include <mlir/InitAllPasses.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Pass/PassRegistry.h>
#include <mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Export.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

using namespace mlir;

namespace loupe::analysis {
namespace {

/// Passes that run only if the module holds an op whose name starts with one of `triggers`, or always if
/// there are none: on a small function, setting a pass up takes longer than running it.
struct LoweringStep {
  std::vector<StringRef> triggers;
  StringRef passes;
};

/// Stands for any op that takes or gives a tensor.
constexpr StringRef tensorTrigger = "tensor<";

// No step runs `canonicalize`, which miscompiles some `scf.while` loops.
const LoweringStep fromTosa[] = {
    {{"tosa."},
     "func.func(tosa-to-scf,tosa-optional-decompositions,tosa-infer-shapes,tosa-make-broadcastable,"
     "tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith{include-apply-rescale},tosa-to-tensor)"},
};

const LoweringStep toLinalg = {{"arith.", "math."}, "convert-elementwise-to-linalg"};

const LoweringStep toBuffers[] = {
    {{"vector.mask"}, "func.func(lower-vector-mask)"},
    {{tensorTrigger},
     "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops "
     "function-boundary-type-conversion=identity-layout-map},cse"},
    {{"bufferization."}, "convert-bufferization-to-memref"},
};

const LoweringStep placeBuffers[] = {
    {{"memref.alloc"}, "func.func(buffer-hoisting,buffer-loop-hoisting,promote-buffers-to-stack)"},
};

const LoweringStep toLoops[] = {
    {{"linalg."}, "convert-linalg-to-loops"},
    {{"scf.forall"}, "scf-forall-to-for"},
    {{"affine.vector_"}, "lower-affine"},
    {{"vector.mask"}, "func.func(lower-vector-mask)"},
};

const LoweringStep reduceRows = {
    {}, "func.func(lower-vector-multi-reduction{lowering-strategy=inner-reduction})"};
const LoweringStep reduceColumns = {{"vector.multi_reduction"}, "func.func(lower-vector-multi-reduction)"};

const LoweringStep toLlvm[] = {
    {{"vector.transfer_", "vector.print"}, "convert-vector-to-scf{full-unroll}"},
    {{"memref.realloc"}, "expand-realloc"},
    {{"memref.reshape"}, "memref-expand"},
    {{"memref.subview", "memref.expand_shape", "memref.collapse_shape", "memref.extract_"},
     "expand-strided-metadata"},
    {{"complex."}, "convert-complex-to-standard"},
    {{"math.ipowi"}, "convert-math-to-funcs"},
    {{"affine."}, "lower-affine"},
    {{"scf."}, "convert-scf-to-cf"},
    {{"vector."}, "convert-vector-to-llvm{vector-contract-lowering=outerproduct}"},
    {{"math.clampf"}, "math-expand-ops{ops=clampf}"},
    {{"math."}, "convert-math-to-llvm"},
    {{"math."}, "convert-math-to-libm"},

    {{}, "convert-to-llvm,reconcile-unrealized-casts"},
};

const LoweringStep dropCasts = {{}, "reconcile-unrealized-casts"};

bool touchesTensors(Operation *op) {
  auto holdsTensor = [](TypeRange types) { return llvm::any_of(types, llvm::IsaPred<TensorType>); };
  if (auto function = dyn_cast<FunctionOpInterface>(op))
    return holdsTensor(function.getArgumentTypes()) || holdsTensor(function.getResultTypes());
  return holdsTensor(op->getOperandTypes()) || holdsTensor(op->getResultTypes());
}

bool holdsOpNamed(ModuleOp module, ArrayRef<StringRef> prefixes) {
  auto visit = [&](Operation *op) {
    StringRef name = op->getName().getStringRef();
    bool found = llvm::any_of(prefixes, [&](StringRef prefix) {
      return prefix == tensorTrigger ? touchesTensors(op) : name.starts_with(prefix);
    });
    return found ? WalkResult::interrupt() : WalkResult::advance();
  };
  return module.walk(visit).wasInterrupted();
}

/// Keeps MLIR's first error, and words it with the op that stood at its place when this was made.
class LoweringErrors {
public:
  explicit LoweringErrors(ModuleOp module)
      : handler(module.getContext(), [this](Diagnostic &diagnostic) {
          if (diagnostic.getSeverity() == DiagnosticSeverity::Error && first.empty())
            first = describe(diagnostic.getLocation(), diagnostic.str());
        }) {
    module.getBody()->walk<WalkOrder::PreOrder>(
        [&](Operation *op) { names.try_emplace(op->getLoc(), op->getName().getStringRef()); });
  }

  llvm::Error take() { return llvm::createStringError(first.empty() ? "could not lower it to LLVM" : first); }

private:
  std::string describe(Location location, StringRef cause) const {
    std::string text = "could not lower ";
    auto place = location->findInstanceOf<FileLineColLoc>();
    StringRef name = place ? names.lookup(place) : "";
    text += name.empty() ? "an op" : "'" + name.str() + "'";
    if (place && place.getLine())
      text += " on line " + std::to_string(place.getLine());
    // MLIR may append the whole op, weights included.
    return text + ": " + cause.split('\n').first.take_front(200).str();
  }

  DenseMap<Location, StringRef> names;
  std::string first;
  ScopedDiagnosticHandler handler;
};

LogicalResult runSteps(ModuleOp module, ArrayRef<LoweringStep> steps, LoweringLog *log) {
  if (!PassInfo::lookup("one-shot-bufferize"))
    registerAllPasses();
  for (const LoweringStep &step : steps) {
    if (!step.triggers.empty() && !holdsOpNamed(module, step.triggers))
      continue;
    if (log)
      log->passes.push_back(step.passes.str());
    PassManager passes(module.getContext());
    passes.enableVerifier(false);
    if (failed(parsePassPipeline(step.passes, passes)) || failed(passes.run(module)))
      return failure();
  }
  return verify(module);
}

/// Rewrites the ops that have no lowering of their own in terms of those that do.
void decomposeCompositeOps(ModuleOp module) {
  SmallVector<Operation *> composites;
  module.walk([&](Operation *op) {
    // MLIR's Winograd decomposition goes wrong in silence on other types.
    auto isStaticFloat = [](Type type) {
      return cast<ShapedType>(type).hasStaticShape() && isa<FloatType>(getElementTypeOrSelf(type));
    };
    if (isa<linalg::WinogradFilterTransformOp, linalg::WinogradInputTransformOp,
            linalg::WinogradOutputTransformOp>(op)
            ? llvm::all_of(op->getOperandTypes(), isStaticFloat)
            : isa<linalg::SoftmaxOp, linalg::PackOp, linalg::UnPackOp, vector::ScanOp>(op) &&
                  op->getNumResults() > 0)
      composites.push_back(op);
  });
  if (composites.empty())
    return;

  MLIRContext *context = module.getContext();
  context->loadDialect<affine::AffineDialect, arith::ArithDialect, scf::SCFDialect, tensor::TensorDialect>();
  context->getOrLoadDialect("math");
  IRRewriter rewriter(context);
  // An op that can't be decomposed stays, and the next step names it.
  for (Operation *composite : composites) {
    rewriter.setInsertionPoint(composite);
    llvm::TypeSwitch<Operation *>(composite)
        .Case([&](linalg::WinogradFilterTransformOp op) {
          (void)linalg::decomposeWinogradFilterTransformOp(rewriter, op);
        })
        .Case([&](linalg::WinogradInputTransformOp op) {
          (void)linalg::decomposeWinogradInputTransformOp(rewriter, op);
        })
        .Case([&](linalg::WinogradOutputTransformOp op) {
          (void)linalg::decomposeWinogradOutputTransformOp(rewriter, op);
        })
        .Case([&](linalg::PackOp op) { (void)linalg::lowerPack(rewriter, op); })
        .Case([&](linalg::UnPackOp op) { (void)linalg::lowerUnPack(rewriter, op); })
        .Case([&](linalg::SoftmaxOp op) {
          if (auto results = op.decomposeOperation(rewriter); succeeded(results))
            rewriter.replaceOp(op, *results);
        })
        .Case([&](vector::ScanOp op) {
          RewritePatternSet patterns(context);
          vector::populateVectorScanLoweringPatterns(patterns);
          (void)applyOpPatternsGreedily({op.getOperation()}, std::move(patterns));
        });
  }
}

/// As `memref.copy`, a copy would become a library call, whose work can't be counted.
void turnCopiesIntoLinalg(ModuleOp module) {
  module.getContext()->loadDialect<linalg::LinalgDialect>();
  module.walk([](memref::CopyOp copy) {
    if (!isa<MemRefType>(copy.getSource().getType()) || !isa<MemRefType>(copy.getTarget().getType()))
      return;
    OpBuilder builder(copy);
    if (copy.getSource() != copy.getTarget())
      linalg::CopyOp::create(builder, copy.getLoc(), copy.getSource(), copy.getTarget());
    copy.erase();
  });
}

/// MLIR lowers only 1-D vector loads and stores, but transfers of any rank.
void turnWideAccessesIntoTransfers(ModuleOp module) {
  module.getContext()->getOrLoadDialect("ub");
  IRRewriter rewriter(module.getContext());
  auto inBounds = [](auto access) {
    bool isWide =
        access.getVectorType().getRank() > 1 && !isa<VectorType>(access.getMemRefType().getElementType());
    return SmallVector<bool>(isWide ? access.getVectorType().getRank() : 0, true);
  };
  module.walk([&](Operation *op) {
    rewriter.setInsertionPoint(op);
    if (auto load = dyn_cast<vector::LoadOp>(op); load && !inBounds(load).empty())
      rewriter.replaceOpWithNewOp<vector::TransferReadOp>(op, load.getVectorType(), load.getBase(),
                                                          load.getIndices(), std::nullopt,
                                                          ArrayRef<bool>(inBounds(load)));
    else if (auto store = dyn_cast<vector::StoreOp>(op); store && !inBounds(store).empty())
      rewriter.replaceOpWithNewOp<vector::TransferWriteOp>(
          op, store.getValueToStore(), store.getBase(), store.getIndices(), ArrayRef<bool>(inBounds(store)));
  });
}

/// MLIR folds a slice of an insertion as if the dimensions that the slice leaves unnamed did not exist.
void nameAllSliceDimensions(ModuleOp module) {
  module.walk([](vector::ExtractStridedSliceOp slice) {
    Builder builder(slice);
    const ArrayRef<int64_t> shape = slice.getType().getShape();
    SmallVector<int64_t> offsets;
    slice.getOffsets(offsets);
    offsets.resize(shape.size(), 0);
    slice.setOffsetsAttr(builder.getI64ArrayAttr(offsets));
    slice.setSizesAttr(builder.getI64ArrayAttr(shape));
    slice.setStridesAttr(builder.getI64ArrayAttr(SmallVector<int64_t>(shape.size(), 1)));
  });
}

/// MLIR crashes on lowering a sum of no indices.
void foldEmptyLinearizations(ModuleOp module) {
  IRRewriter rewriter(module.getContext());
  module.walk([&](affine::AffineLinearizeIndexOp op) {
    rewriter.setInsertionPoint(op);
    if (op.getMultiIndex().empty())
      rewriter.replaceOpWithNewOp<arith::ConstantIndexOp>(op, 0);
  });
}

/// Hoisting would take an allocation out of a loop and leave its `dealloc` inside.
void dropOwnDeallocations(ModuleOp module) {
  module.walk([](memref::DeallocOp release) {
    if (release.getMemref().getDefiningOp<memref::AllocOp>())
      release.erase();
  });
}

LogicalResult reject(Operation *op) {
  return emitError(op->getLoc()) << "MLIR has no lowering to LLVM for this '" << op->getName() << "'";
}

/// Left to the passes, they would fail with some other cause.
LogicalResult rejectUnknownOps(ModuleOp module) {
  return failure(module
                     .walk<WalkOrder::PreOrder>([](Operation *op) {
                       return WalkResult(op->isRegistered() ? success() : reject(op));
                     })
                     .wasInterrupted());
}

LogicalResult rejectLeftovers(ModuleOp module) {
  Operation *leftover = nullptr;
  module.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    // A cast is only the trace of another leftover, if there is one.
    if (!isa_and_nonnull<LLVM::LLVMDialect>(op->getDialect()) &&
        (!leftover || (isa<UnrealizedConversionCastOp>(leftover) && !isa<UnrealizedConversionCastOp>(op))))
      leftover = op;
  });
  if (!leftover)
    return success();
  if (auto function = dyn_cast<FunctionOpInterface>(leftover))
    for (const Type type : llvm::concat<const Type>(function.getArgumentTypes(), function.getResultTypes()))
      if (holdsOpaqueType(type))
        return emitError(leftover->getLoc()) << "MLIR does not know the type " << type;
  return reject(leftover);
}

} // namespace

bool holdsOpaqueType(Type type) {
  return type.walk([](OpaqueType) { return WalkResult::interrupt(); }).wasInterrupted();
}

void LoweringLog::run(LoweringLog *log, ModuleOp module, StringRef name, function_ref<void(ModuleOp)> step) {
  if (!log)
    return step(module);
  const OperationFingerPrint earlier(module);
  step(module);
  if (earlier != OperationFingerPrint(module))
    log->ownSteps.push_back(name.str());
}

bool isPartOfLowering(StringRef pass) {
  for (const ArrayRef<LoweringStep> steps : std::initializer_list<ArrayRef<LoweringStep>>{
           fromTosa, toLinalg, toBuffers, placeBuffers, toLoops, reduceColumns, toLlvm})
    for (const LoweringStep &step : steps) {
      SmallVector<StringRef> words;
      llvm::SplitString(step.passes, words, "(),{");
      // The lowering runs `cse` only to tidy up after bufferization, and expands only `math.clampf`.
      if (pass != "cse" && pass != "math-expand-ops" && llvm::is_contained(words, pass))
        return true;
    }
  return pass.ends_with("-to-llvm");
}

static LogicalResult removeTensors(ModuleOp module, LoweringLog *log) {
  LoweringLog::run(log, module, "name every dimension of a strided slice", nameAllSliceDimensions);
  LoweringLog::run(log, module, "fold empty linearizations", foldEmptyLinearizations);
  if (failed(rejectUnknownOps(module)) || failed(runSteps(module, fromTosa, log)))
    return failure();
  LoweringLog::run(log, module, "decompose Winograd, softmax, pack, unpack and scan ops",
                   decomposeCompositeOps);
  if (failed(runSteps(module, toLinalg, log)))
    return failure();
  removeFoldBarriers(module, /*onlyTensors=*/true);
  return runSteps(module, toBuffers, log);
}

static LogicalResult hoistBuffers(ModuleOp module, LoweringLog *log) {
  // MLIR would hoist a buffer out of an `affine.parallel`, whose trips must not share it.
  return holdsOpNamed(module, {"memref.dealloc", "memref.realloc", "affine.parallel"})
             ? success()
             : runSteps(module, placeBuffers, log);
}

llvm::Error bufferize(ModuleOp module, LoweringLog *log) {
  LoweringErrors errors(module);
  if (failed(removeTensors(module, log)))
    return errors.take();
  dropOwnDeallocations(module);
  return failed(hoistBuffers(module, log)) ? errors.take() : llvm::Error::success();
}

llvm::Expected<Ownership> bufferizeAndFree(ModuleOp module, StringRef entry, LoweringLog *log) {
  LoweringErrors errors(module);
  markWrittenAllocations(module);
  if (failed(removeTensors(module, log)))
    return errors.take();
  adoptWrittenAllocations(module);
  // A buffer that the user manages must stay on the heap, and in its loop.
  const bool isManaged =
      module
          .walk([](memref::AllocOp op) {
            return WalkResult(failure(op->hasAttr(bufferization::BufferizationDialect::kManualDeallocation)));
          })
          .wasInterrupted();
  if (!isManaged && failed(hoistBuffers(module, log)))
    return errors.take();
  Ownership ownership;
  LoweringLog::run(log, module, "allocate each buffer at its first use, and free it after its last",
                   [&](ModuleOp) { ownership = insertDeallocations(module, entry); });
  return ownership;
}

llvm::Error lowerToLlvmDialect(ModuleOp module, LoweringLog *log) {
  LoweringErrors errors(module);
  LoweringLog::run(log, module, "turn memref.copy into linalg.copy", turnCopiesIntoLinalg);
  LoweringLog::run(log, module, "turn n-D vector loads and stores into transfers",
                   turnWideAccessesIntoTransfers);
  if (failed(runSteps(module, toLoops, log)) ||
      (reducesOnlyLongRows(module) && failed(runSteps(module, reduceRows, log))))
    return errors.take();
  LoweringLog::run(log, module, "reduce long rows by inner-reduction, and others by inner-parallel",
                   reduceLongRows);
  if (holdsOpNamed(module, reduceColumns.triggers) && failed(runSteps(module, reduceColumns, log)))
    return errors.take();
  LoweringLog::run(log, module, "transpose large vectors through the stack", transposeThroughMemory);
  if (failed(runSteps(module, toLlvm, log)) ||
      (removeFoldBarriers(module, /*onlyTensors=*/false) && failed(runSteps(module, dropCasts, log))) ||
      failed(rejectLeftovers(module)))
    return errors.take();
  return llvm::Error::success();
}

llvm::Expected<std::unique_ptr<llvm::Module>>
translateToLlvmIr(ModuleOp module, const llvm::TargetMachine &target, llvm::LLVMContext &context) {
  MLIRContext *mlirContext = module.getContext();
  registerBuiltinDialectTranslation(*mlirContext);
  registerLLVMDialectTranslation(*mlirContext);
  module->setAttr(LLVM::LLVMDialect::getDataLayoutAttrName(),
                  StringAttr::get(mlirContext, target.createDataLayout().getStringRepresentation()));
  module->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                  StringAttr::get(mlirContext, target.getTargetTriple().str()));

  LoweringErrors errors(module);
  if (std::unique_ptr<llvm::Module> translated = translateModuleToLLVMIR(module, context))
    return translated;
  return errors.take();
}

} // namespace loupe::analysis
