#include "analysis/check/execute/Runtime.h"

#include "analysis/check/execute/RaceDetector.h"
#include "analysis/check/instrument/Hooks.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include <bit>
#include <cmath>
#include <csignal>
#include <cstring>
#include <dlfcn.h>
#include <random>
#include <set>
#include <sys/mman.h>
#include <unistd.h>

namespace loupe::analysis::check {
namespace {

/// Later allocations come from `malloc`: the kernel allows a process only so many mappings.
constexpr int guardedAllocations = 2048;
constexpr int64_t guardBytes = 256 << 10;
/// The search for races gives up after this many accesses, which take about a second.
constexpr int64_t mostAccesses = 50'000'000;

/// Whole pages between two stretches that can't be touched. A block from `malloc` has only `data`.
struct GuardedBlock {
  char *pages;
  int64_t pageBytes;
  char *data;
  bool isArgument = false;
};

struct RunState {
  const Run *run = nullptr;
  Mailbox *mailbox = nullptr;

  size_t nextOutput = 0;
  int64_t allocations = 0;
  llvm::DenseMap<void *, GuardedBlock> blocks;
  /// The buffers that the code has freed, which the lowering may have kept.
  std::set<int64_t> released;
  std::mt19937_64 answers;
  RaceDetector races;
  int64_t accesses = 0;
  Array text{printedElements[0]};
  Array integers{printedElements[1]};
  Array floats{printedElements[2]};
} state;

int64_t junkInteger() {
  constexpr std::array<uint64_t, 4> values = {0x5555'5555'5555'5555, ~uint64_t{0}, 0xAAAA'AAAA'AAAA'AAAA, 0};
  return static_cast<int64_t>(values[static_cast<int>(state.run->junk)]);
}

float junkFloat() {
  constexpr std::array<float, 4> values = {12'345, NAN, -12'345, 0};
  return values[static_cast<int>(state.run->junk)];
}

char junkByte() { return static_cast<char>(junkInteger()); }

int64_t nextAnswer() { return static_cast<int64_t>(state.answers() % 16) - 4; }

// Memory

void noteAccess(uint64_t address, int64_t bytes, Access access) {
  if (!state.races.isInLoop())
    return;
  if (++state.accesses > mostAccesses)
    endRun(Ending::OutOfSteps);
  if (const std::optional<int64_t> loop = state.races.record(address, bytes, access))
    endRun(Ending::Race, *loop);
}

GuardedBlock allocateGuarded(int64_t bytes, int64_t alignment) {
  if (bytes < 0 || bytes > limits::stageMemory)
    endRun(Ending::OutOfMemory);
  const auto size = static_cast<int64_t>(llvm::alignTo(bytes, alignment));
  const auto pageBytes = static_cast<int64_t>(llvm::alignTo(size, getpagesize()));
  void *mapping = mmap(nullptr, pageBytes + 2 * guardBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED)
    endRun(Ending::OutOfMemory);
  char *pages = static_cast<char *>(mapping) + guardBytes;
  // One call that brings in all the pages is much quicker than a fault for each.
  if (pageBytes > 0 && mmap(pages, pageBytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_POPULATE, -1, 0) == MAP_FAILED)
    endRun(Ending::OutOfMemory);
  std::memset(pages, junkByte(), pageBytes);
  // Only one end can touch a guard, so runs take turns.
  return {pages, pageBytes, state.run->junk == Junk::Low ? pages : pages + pageBytes - size};
}

GuardedBlock allocateUnguarded(int64_t bytes, int64_t alignment) {
  void *memory = nullptr;
  if (bytes < 0 || bytes > limits::stageMemory ||
      posix_memalign(&memory, std::max<int64_t>(alignment, 8), bytes))
    endRun(Ending::OutOfMemory);
  return {.data = static_cast<char *>(std::memset(memory, junkByte(), bytes))};
}

void *allocateAligned(int64_t alignment, int64_t bytes) {
  const bool guards = alignment > 0 && alignment <= getpagesize() && state.allocations++ < guardedAllocations;
  const GuardedBlock block = (guards ? allocateGuarded : allocateUnguarded)(bytes, alignment);
  state.blocks[block.data] = block;
  const auto address = reinterpret_cast<int64_t>(block.data);
  state.released.erase(state.released.lower_bound(address), state.released.upper_bound(address + bytes));
  noteAccess(address, bytes, Access::Allocate);
  return block.data;
}

void *allocatePlain(int64_t bytes) { return allocateAligned(16, bytes); }

void *allocateZeroed(int64_t count, int64_t size) {
  const int64_t bytes = elementCount({count, size});
  return std::memset(allocatePlain(bytes), 0, bytes);
}

void release(void *memory) {
  const auto found = state.blocks.find(memory);
  // The allocator need not notice a pointer that is not its own.
  if (memory && found == state.blocks.end())
    endRun(Ending::Signal, SIGABRT);
  if (!memory || found->second.isArgument)
    return;
  if (const GuardedBlock &block = found->second; block.pages)
    munmap(block.pages - guardBytes, block.pageBytes + 2 * guardBytes);
  else
    free(memory);
  state.blocks.erase(found);
}

// Strided arrays

/// Reads one of MLIR's memref descriptors: two pointers, the offset, the sizes and the strides.
struct StridedView {
  StridedView(int64_t rank, const int64_t *descriptor, Element element)
      : element(element), first(reinterpret_cast<char *>(descriptor[1]) + descriptor[2] * element.stride()),
        shape(descriptor + 3, rank), strides(descriptor + 3 + rank, rank) {}

  /// Visits the elements in row-major order, as stretches of adjacent bytes.
  void forEachStretch(llvm::function_ref<void(char *, int64_t)> visit) const {
    size_t outer = shape.size();
    int64_t length = 1;
    for (; outer > 0 && strides[outer - 1] == length; --outer)
      length *= shape[outer - 1];
    const int64_t width = element.stride();
    for (int64_t stretch = 0, count = elementCount(shape); stretch * length < count; ++stretch) {
      int64_t place = 0;
      int64_t rest = stretch;
      for (size_t dimension = outer; dimension-- > 0; rest /= shape[dimension])
        place += rest % shape[dimension] * strides[dimension];
      visit(first + place * width, length * width);
    }
  }

  Element element;
  char *first;
  llvm::ArrayRef<int64_t> shape;
  llvm::ArrayRef<int64_t> strides;
};

struct PlacedInput {
  explicit PlacedInput(const Input &input) : element(input.values.element) {
    int64_t lowest = 0;
    int64_t highest = 0;
    for (auto [size, stride] : llvm::zip(input.values.shape, input.strides))
      (stride < 0 ? lowest : highest) += std::max<int64_t>(size - 1, 0) * stride;
    const int64_t width = element.stride();
    block = allocateGuarded(input.values.size() == 0 ? 0 : (highest - lowest + 1) * width, width);
    block.isArgument = true;
    state.blocks[block.data] = block;

    const auto data = reinterpret_cast<int64_t>(block.data);
    descriptor = {data, data - (lowest + input.offset) * width, input.offset};
    descriptor.append(input.values.shape);
    descriptor.append(input.strides);
    const char *next = input.values.bytes.data();
    view().forEachStretch([&](char *stretch, int64_t bytes) {
      std::memcpy(stretch, next, bytes);
      next += bytes;
    });
  }

  StridedView view() const { return {(std::ssize(descriptor) - 3) / 2, descriptor.data(), element}; }

  /// Whether the gaps between the elements, and the rest of their pages, are untouched. Wipes the elements.
  bool keptWithinElements() const {
    view().forEachStretch([](char *stretch, int64_t bytes) { std::memset(stretch, junkByte(), bytes); });
    return block.pageBytes == 0 || (block.pages[0] == junkByte() &&
                                    std::memcmp(block.pages, block.pages + 1, block.pageBytes - 1) == 0);
  }

  Element element;
  GuardedBlock block{};
  Sizes descriptor;
};

// Outputs

void post(const void *data, int64_t bytes) {
  Mailbox &mailbox = *state.mailbox;
  if (bytes < 0 || bytes > std::ssize(mailbox.arrays) - mailbox.used)
    endRun(Ending::TooMuchOutput);
  std::copy_n(static_cast<const char *>(data), bytes, mailbox.arrays.data() + mailbox.used);
  mailbox.used += bytes;
}

void postShape(llvm::ArrayRef<int64_t> shape) {
  const int64_t rank = std::ssize(shape);
  post(&rank, sizeof rank);
  post(shape.data(), rank * static_cast<int64_t>(sizeof rank));
}

void postOutput(int64_t rank, const int64_t *descriptor) {
  const llvm::ArrayRef<Output> outputs = state.run->outputs;
  const StridedView view(rank, descriptor, outputs[state.nextOutput++ % outputs.size()].element);
  postShape(view.shape);
  view.forEachStretch(post);
}

// Printing. Numbers are kept as numbers, so that they are compared like results, and addresses are left out.

void printText(llvm::StringRef text) {
  if (std::ssize(state.text.bytes) + std::ssize(text) > limits::printedItems)
    endRun(Ending::TooMuchOutput);
  state.text.bytes += text;
}

void printInteger(int64_t value) {
  printText({&printedInteger, 1});
  state.integers.appendBits(value);
}

void printFloat(double value) {
  printText({&printedFloat, 1});
  state.floats.appendFloat(value);
}

void printShape(int64_t rank, const int64_t *descriptor) {
  printText("memref of " + shapeText({descriptor + 3, static_cast<size_t>(rank)}) + "\n");
}

template <Element element> void printMemRef(int64_t rank, const int64_t *descriptor) {
  printShape(rank, descriptor);
  StridedView(rank, descriptor, element).forEachStretch([](char *stretch, int64_t bytes) {
    const Array values{element, {}, std::string(stretch, bytes)};
    for (int64_t index = 0; index < values.size(); ++index) {
      if (element.isFloat())
        printFloat(values.floatAt(index));
      else
        printInteger(llvm::SignExtend64(values.bitsAt(index), element.bits));
      printText(" ");
    }
  });
  printText("\n");
}

/// Stands for what a declared function may write to its argument.
template <Element element> void overwriteMemRef(int64_t rank, const int64_t *descriptor) {
  StridedView(rank, descriptor, element).forEachStretch([](char *stretch, int64_t bytes) {
    Array values{element};
    while (std::ssize(values.bytes) < bytes)
      element.isFloat() ? values.appendFloat(static_cast<double>(nextAnswer()))
                        : values.appendBits(nextAnswer());
    llvm::copy(values.bytes, stretch);
  });
}

template <Element element> void printHalf(uint16_t bits) {
  printFloat(Array{element, {}, {reinterpret_cast<const char *>(&bits), sizeof bits}}.floatAt(0));
}

// The symbol table

/// Each also comes with the suffix `f`.
constexpr llvm::StringLiteral mathFunctions =
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 expm1 fabs "
    "fdim floor fma fmax fmin fmod frexp hypot ldexp lgamma llrint llround log log10 log1p log2 lrint lround "
    "modf nearbyint pow remainder rint round roundeven sin sincos sinh sqrt tan tanh tgamma trunc";
/// LLVM's code calls these where the processor has no instruction.
constexpr llvm::StringLiteral supportFunctions =
    "memcpy memmove memset __powisf2 __powidf2 __extendhfsf2 __extendhfdf2 __truncsfhf2 __truncdfhf2 "
    "__divti3 __udivti3 __modti3 __umodti3";

/// GCC 12's support library lacks this. A bf16 is returned in the low bits of a float's register.
template <typename Wide> float toBFloat(Wide value) {
  return std::bit_cast<float>(uint32_t{roundToBFloat(static_cast<float>(value))});
}

struct RuntimeSymbols {
  RuntimeSymbols() {
    add(hooks::output, postOutput);
    add(hooks::fail, +[](int64_t fault) { endRun(Ending::Fault, fault); });
    add(
        hooks::step, +[] {
          if (++state.mailbox->observations.steps > state.run->stepLimit)
            endRun(Ending::OutOfSteps);
        });
    add(hooks::junkInteger, junkInteger);
    add(hooks::junkFloat, junkFloat);
    add(hooks::noiseSeed, +[] { return state.run->noiseSeed; });
    add(hooks::poison, +[](int64_t made) { state.mailbox->observations.usedPoison |= made; });
    add(
        hooks::reach,
        +[](uint64_t block) { state.mailbox->observations.reached[block % mostWatchedBlocks] = true; });
    add(hooks::acquire, +[](int64_t address) { state.released.erase(address); });
    add(
        hooks::release, +[](int64_t address, int64_t fault) {
          if (!state.released.insert(address).second)
            endRun(Ending::Fault, fault);
        });
    add(hooks::answer, nextAnswer);
    add(hooks::enterLoop, +[](int64_t loop) { state.races.enterLoop(loop); });
    add(hooks::enterTrip, +[] { state.races.enterTrip(); });
    add(hooks::leaveLoop, +[] { state.races.leaveLoop(); });
    add(hooks::access, noteAccess);

    add("malloc", allocatePlain);
    add("calloc", allocateZeroed);
    add("aligned_alloc", allocateAligned);
    add("free", release);
    add("__truncsfbf2", toBFloat<float>);
    add("__truncdfbf2", toBFloat<double>);
    addPrinting();
  }

  template <typename Function> void add(const llvm::Twine &name, Function *function) {
    addresses[name.str()] = reinterpret_cast<void *>(function);
  }

  void addPrinting() {
    add("printI64", printInteger);
    add("printU64", printInteger);
    add("printF64", printFloat);
    add("printF32", +[](float value) { printFloat(value); });
    add("printF16", printHalf<Element{Element::F16, 16}>);
    add("printBF16", printHalf<Element{Element::BF16, 16}>);
    add("printString", +[](const char *text) { printText(text); });
    add("printOpen", +[] { printText("( "); });
    add("printClose", +[] { printText(" )"); });
    add("printComma", +[] { printText(", "); });
    add("printNewline", +[] { printText("\n"); });
    addMemRefPrinting<Element{Element::Integer, 1}>("I1", "i1");
    addMemRefPrinting<Element{Element::Integer, 8}>("I8", "i8");
    addMemRefPrinting<Element{Element::Integer, 16}>("I16", "i16");
    addMemRefPrinting<Element{Element::Integer, 32}>("I32", "i32");
    addMemRefPrinting<Element{Element::Integer, 64}>("I64", "i64");
    addMemRefPrinting<Element{Element::Integer, 64}>("Ind", "index");
    addMemRefPrinting<Element{Element::F16, 16}>("F16", "f16");
    addMemRefPrinting<Element{Element::BF16, 16}>("BF16", "bf16");
    addMemRefPrinting<Element{Element::F32, 32}>("F32", "f32");
    addMemRefPrinting<Element{Element::F64, 64}>("F64", "f64");
    addMemRefPrinting<Element{Element::F32, 32, 2}>("C32", "complex<f32>");
    addMemRefPrinting<Element{Element::F64, 64, 2}>("C64", "complex<f64>");
  }

  template <Element element> void addMemRefPrinting(llvm::StringRef suffix, llvm::StringRef type) {
    struct Unranked {
      int64_t rank;
      const int64_t *descriptor;
    };
    add("printMemref" + suffix, printMemRef<element>);
    // These names are our own, so the file can't have declared them in another way.
    add("loupe.print." + type, printMemRef<element>);
    add("loupe.overwrite." + type, overwriteMemRef<element>);
    add(
        "_mlir_ciface_printMemref" + suffix,
        +[](const Unranked *memref) { printMemRef<element>(memref->rank, memref->descriptor); });
    add(
        "_mlir_ciface_printMemrefShape" + suffix,
        +[](const Unranked *memref) { printShape(memref->rank, memref->descriptor); });
    [&]<int... rank>(std::integer_sequence<int, rank...>) {
      (add(
           "_mlir_ciface_printMemref" + llvm::Twine(rank) + "d" + suffix,
           +[](const int64_t *descriptor) { printMemRef<element>(rank, descriptor); }),
       ...);
    }(std::make_integer_sequence<int, 5>());
  }

  llvm::StringMap<void *> addresses;
};

} // namespace

void *findRuntimeSymbol(llvm::StringRef name) {
  static const RuntimeSymbols symbols;
  const auto isMath = [&](llvm::StringRef it) { return name == it || name == it.str() + "f"; };
  if (llvm::any_of(llvm::split(mathFunctions, ' '), isMath) ||
      llvm::is_contained(llvm::split(supportFunctions, ' '), name))
    return dlsym(RTLD_DEFAULT, name.str().c_str());
  return symbols.addresses.lookup(name);
}

void useMailbox(Mailbox &mailbox) { state.mailbox = &mailbox; }

[[clang::no_sanitize("address")]] void endRun(Ending ending, int64_t code) {
  state.mailbox->code = code;
  state.mailbox->ending = ending;
  _exit(0);
}

void performRun(const Run &run) {
  state.run = &run;
  state.answers.seed(run.number);
  for (int call = 0; call < run.calls; ++call) {
    state.released.clear();
    std::vector<PlacedInput> inputs(run.inputs.begin(), run.inputs.end());
    auto descriptors = llvm::map_to_vector(inputs, [](auto &it) -> void * { return it.descriptor.data(); });
    run.entry(descriptors.data());
    for (auto [index, input] : llvm::enumerate(inputs))
      if (!input.keptWithinElements())
        endRun(Ending::StrayWrite, static_cast<int64_t>(index));
  }
  for (const Array *printed : {&state.text, &state.integers, &state.floats}) {
    postShape(printed->size());
    post(printed->bytes.data(), std::ssize(printed->bytes));
  }
  endRun(Ending::Finished);
}

} // namespace loupe::analysis::check
