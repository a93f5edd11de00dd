#include "engine/steps/Schedule.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>
#include <mlir/Dialect/Transform/IR/TransformOps.h>

namespace loupe::engine {
namespace {

using namespace mlir;

/// `@__transform_main`, or else the only sequence that there is.
transform::TransformOpInterface entryOf(const FileVersion &schedule) {
  SmallVector<transform::TransformOpInterface> all, mains;
  for (const FileVersion::PlacedPart &placed : schedule.parts())
    placed.part->root.get()->walk<WalkOrder::PreOrder>([&](transform::TransformOpInterface op) {
      auto named = dyn_cast<transform::NamedSequenceOp>(*op);
      if (!named || !named.isExternal())
        all.push_back(op);
      if (named && named.getName() == transform::TransformDialect::kTransformEntryPointSymbolName)
        mains.push_back(op);
      return WalkResult::skip();
    });
  return mains.size() == 1 ? mains.front() : all.size() == 1 ? all.front() : nullptr;
}

} // namespace

llvm::Expected<FileVersionPtr> readSchedule(const std::string &path, const FileVersion::Reading &how) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    return llvm::createStringError("cannot read " + path + ": " + buffer.getError().message());
  llvm::Expected<FileVersionPtr> read =
      FileVersion::read(path, std::make_shared<std::string>((*buffer)->getBuffer()), how);
  if (!read)
    return read;
  const FileVersion &schedule = **read;
  const std::vector<Diagnostic> diagnostics = schedule.diagnostics();
  const bool isWhole = llvm::all_of(schedule.parts(), [](const auto &it) { return bool(it.part->root); });
  for (const Diagnostic &diagnostic : diagnostics)
    if (diagnostic.severity == Severity::Error || !isWhole)
      return llvm::createStringError(llvm::formatv("{0}:{1}:{2}: {3}", path, diagnostic.range.line,
                                                   diagnostic.range.column, diagnostic.message));
  if (how.tool)
    return read;
  if (!entryOf(schedule))
    return llvm::createStringError(path + " is not a schedule: it needs one transform.named_sequence @" +
                                   transform::TransformDialect::kTransformEntryPointSymbolName);
  // So that a failure names the line of the schedule, and is not taken for one of the payload.
  for (const FileVersion::PlacedPart &placed : schedule.parts())
    placed.part->root.get()->walk([&](Operation *op) {
      const Range range = schedule.rangeOf(op).value_or(Range{});
      op->setLoc(FileLineColLoc::get(&how.context, path, range.line, range.column));
    });
  return read;
}

std::optional<PassFailure> runSchedule(Draft &draft, const FileVersion &schedule,
                                       const SandboxPolicy &sandbox) {
  registerPasses();
  return runOn(draft, "the schedule", sandbox, [&](ModuleOp payload) {
    return transform::applyTransforms(payload, entryOf(schedule), {}, {},
                                      /*enforceToplevelTransformOp=*/false);
  });
}

} // namespace loupe::engine
