#include "analysis/cost/riscv/ControlFlow.h"

#include <llvm/ADT/STLExtras.h>

namespace loupe::analysis::cost {
namespace {

using Predecessors = std::vector<std::vector<int>>;

std::vector<CodeBlock> splitIntoBlocks(const MachineCode &code, const MachineFunction &function) {
  std::vector<CodeBlock> blocks;
  llvm::StringMap<int> labelled;
  for (int index = function.begin; index < function.end; ++index) {
    const Instruction &instruction = code.instructions[index];
    if (blocks.empty() || !instruction.labels.empty() ||
        code.instructions[index - 1].action >= Action::Branch)
      blocks.push_back({index});
    blocks.back().end = index + 1;
    for (const std::string &label : instruction.labels)
      labelled[label] = static_cast<int>(blocks.size()) - 1;
  }
  for (auto [index, block] : llvm::enumerate(blocks)) {
    const Instruction &last = code.instructions[block.end - 1];
    if (auto target = labelled.find(last.target); target != labelled.end())
      block.taken = target->second;
    if ((last.action <= Action::Branch || last.action == Action::Call) && index + 1 < blocks.size())
      block.next = static_cast<int>(index) + 1;
  }
  return blocks;
}

Predecessors predecessorsOf(const std::vector<CodeBlock> &blocks) {
  Predecessors predecessors(blocks.size());
  for (auto [index, block] : llvm::enumerate(blocks))
    for (int successor : {block.taken, block.next})
      if (successor != noBlock)
        predecessors[successor].push_back(static_cast<int>(index));
  return predecessors;
}

/// Adds to `marked` the blocks from `lowest` on that lead to one of `pending`, without passing a marked one.
void markLeadingTo(std::vector<int> pending, int lowest, const Predecessors &predecessors,
                   llvm::BitVector &marked) {
  while (!pending.empty()) {
    int block = pending.back();
    pending.pop_back();
    if (block < lowest || marked[block])
      continue;
    marked.set(block);
    llvm::append_range(pending, predecessors[block]);
  }
}

std::vector<CodeBlock> inReversePostOrder(const std::vector<CodeBlock> &blocks, llvm::BitVector wanted) {
  std::vector<int> order;
  std::vector<int> stack = {0};
  wanted.reset(0);
  while (!stack.empty()) {
    const CodeBlock &block = blocks[stack.back()];
    int successor = block.taken != noBlock && wanted[block.taken] ? block.taken : block.next;
    if (successor != noBlock && wanted[successor]) {
      wanted.reset(successor);
      stack.push_back(successor);
    } else {
      order.push_back(stack.back());
      stack.pop_back();
    }
  }

  std::vector<int> newIndex(blocks.size(), noBlock);
  std::vector<CodeBlock> sorted;
  for (int index : llvm::reverse(order)) {
    newIndex[index] = static_cast<int>(sorted.size());
    sorted.push_back(blocks[index]);
  }
  for (CodeBlock &block : sorted)
    for (int *successor : {&block.taken, &block.next})
      if (*successor != noBlock)
        *successor = newIndex[*successor];
  return sorted;
}

} // namespace

std::vector<CodeBlock> findBlocks(const MachineCode &code, const MachineFunction &function) {
  std::vector<CodeBlock> blocks = splitIntoBlocks(code, function);
  std::vector<int> returns;
  for (auto [index, block] : llvm::enumerate(blocks))
    if (llvm::is_contained({Action::Return, Action::TailCall}, code.instructions[block.end - 1].action))
      returns.push_back(static_cast<int>(index));
  llvm::BitVector canReturn(blocks.size());
  markLeadingTo(returns, 0, predecessorsOf(blocks), canReturn);
  if (blocks.empty() || !canReturn[0])
    return {};

  blocks = inReversePostOrder(blocks, canReturn);
  Predecessors predecessors = predecessorsOf(blocks);
  for (int header = 0; header < std::ssize(blocks); ++header) {
    if (llvm::none_of(predecessors[header], [&](int from) { return from >= header; }))
      continue;
    llvm::BitVector &loop = blocks[header].loop;
    loop.resize(blocks.size());
    loop.set(header);
    markLeadingTo(predecessors[header], header, predecessors, loop);
  }
  return blocks;
}

} // namespace loupe::analysis::cost
