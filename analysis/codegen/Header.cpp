#include "analysis/codegen/Header.h"

#include "support/text/Numbers.h"
#include "support/text/Shorten.h"

#include <llvm/ADT/StringSet.h>
#include <mlir/Support/DebugStringHelper.h>

using namespace mlir;

namespace loupe::analysis {
namespace {

/// Empty for a type that C lacks.
std::string scalarType(Type type) {
  if (type.isIndex())
    return "int64_t";
  if (type.isInteger(1))
    return "bool";
  if (const auto integer = dyn_cast<IntegerType>(type))
    return llvm::is_contained({8U, 16U, 32U, 64U}, integer.getWidth())
               ? llvm::formatv("{0}int{1}_t", integer.isUnsigned() ? "u" : "", integer.getWidth()).str()
               : "";
  return type.isF32()    ? "float"
         : type.isF64()  ? "double"
         : type.isF16()  ? "_Float16"
         : type.isBF16() ? "__bf16"
                         : "";
}

std::string elementType(Type type) {
  const auto complex = dyn_cast<ComplexType>(type);
  if (complex && (complex.getElementType().isF32() || complex.getElementType().isF64()))
    return scalarType(complex.getElementType()) + " _Complex";
  return scalarType(type);
}

bool isKeyword(StringRef name) {
  static const llvm::StringSet<> keywords(llvm::from_range,
                                          llvm::split("alignas alignof and asm auto bool break case catch "
                                                      "char class const constexpr continue default delete do "
                                                      "double else enum explicit export extern false float "
                                                      "for friend goto if inline int long mutable namespace "
                                                      "new not nullptr operator or private protected public "
                                                      "register restrict return short signed sizeof static "
                                                      "struct switch template this throw true try typedef "
                                                      "typename typeof union unsigned using virtual void "
                                                      "volatile while xor",
                                                      ' '));
  return keywords.contains(name);
}

/// The user's text can neither end the comment nor join the next line to it.
std::string comment(const Twine &text) {
  std::string line = printable(text.str());
  std::ranges::replace(line, '\\', '/');
  return "// " + line + (line.ends_with("/") ? ".\n" : "\n");
}

/// Declares a symbol whose name C may be unable to spell.
struct Declared {
  explicit Declared(StringRef symbol) : name(cost::asIdentifier(symbol)) {
    name += isKeyword(name) ? "_" : "";
    if (name == symbol)
      return;
    std::string quoted;
    for (const unsigned char each : symbol)
      llvm::raw_string_ostream(quoted)
          << llvm::format(llvm::isAlnum(each) || each == '_' || each == '.' ? "%c" : "\\%03o", each);
    label = " __asm__(\"" + quoted + "\")";
  }

  std::string name;
  std::string label;
};

std::string listOf(ArrayRef<std::string> parameters) {
  return "(" + (parameters.empty() ? "void" : llvm::join(parameters, ", ")) + ")";
}

bool isPlainArray(Type type) {
  const auto buffer = dyn_cast<MemRefType>(type);
  return buffer && buffer.hasStaticShape() && buffer.getLayout().isIdentity();
}

class HeaderWriter {
public:
  HeaderWriter(const cost::CompiledFunction &compiled, const Core &core)
      : interface(compiled.interface), buffers(compiled.buffers), core(core),
        prefix(cost::asIdentifier(interface.entry->getName())), wrapper(interface.wrapper->getName()) {}

  std::string write() {
    const std::string declarations = globals() + cInterface() + directCall() + arrayCall();
    const std::string guard = "MLIR_LOUPE_" + prefix + "_H";
    return opening() + "#ifndef " + guard + "\n#define " + guard +
           "\n\n#include <stdbool.h>\n#include <stdint.h>\n#include <stdlib.h>\n#include <string.h>\n\n"
           "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n" +
           descriptors + declarations + "#ifdef __cplusplus\n}\n#endif\n\n#endif\n";
  }

private:
  std::string opening() const {
    std::string text = comment("Written by MLIR Loupe for " + core.name +
                               (core.features.empty() ? "" : " with " + core.features) +
                               ". Link with -static or -no-pie, and -lm.");
    if (interface.entry->hasPrologueData())
      text += comment("A call traps on a chip whose vectors are shorter than " + Twine(core.vectorBits) +
                      " bits.");
    if (llvm::all_of(buffers, [](const cost::Lifetime &it) { return it.bytes.has_value(); }))
      text +=
          comment("Its buffers hold at most " + counted(cost::peakBytes(buffers, {}), "byte") + " at once.");
    return text;
  }

  /// Declares the descriptor of a memref when it is first needed.
  std::string typeName(Type type) {
    const auto buffer = dyn_cast<BaseMemRefType>(type);
    if (!buffer)
      return scalarType(type);
    std::string name = prefix + "_unranked";
    std::string members = "  int64_t rank;\n  void *descriptor;\n";
    if (buffer.hasRank()) {
      name = llvm::formatv("{0}_{1}d_{2}", prefix, buffer.getRank(),
                           StringRef(cost::asIdentifier(debugString(buffer.getElementType()))).rtrim('_'));
      members = "  " + elementType(buffer.getElementType()) + " *allocated, *aligned;\n  int64_t offset";
      if (buffer.getRank() > 0)
        members += llvm::formatv(", sizes[{0}], strides[{0}]", buffer.getRank());
      members += ";\n";
    }
    if (declared.insert(name).second)
      descriptors += "typedef struct {\n" + members + "} " + name + ";\n\n";
    return name;
  }

  std::string globals() const {
    std::string text;
    for (const cost::AbsentGlobal &global : interface.absent) {
      const Declared symbol(global.symbol);
      const std::string element = elementType(global.type.getElementType());
      const int64_t count =
          element.empty() ? cost::bytesOf(global.type).value_or(0) : global.type.getNumElements();
      text += llvm::formatv("extern {0}{1} {2}[{3}]{4}; ", global.isConstant ? "const " : "",
                            element.empty() ? "uint8_t" : element, symbol.name, count, symbol.label)
                  .str() +
              comment("line " + Twine(global.line) + ": " + debugString(global.type));
    }
    return text.empty()
               ? ""
               : comment("The file lacks these values. Your program defines them, in row-major order.") +
                     text + "\n";
  }

  bool returnsThroughPointer() const {
    return interface.results.size() > 1 || llvm::any_of(interface.results, llvm::IsaPred<BaseMemRefType>);
  }

  std::string resultType() {
    if (interface.results.size() <= 1)
      return interface.results.empty() ? "void" : typeName(interface.results.front());
    const std::string name = prefix + "_results";
    if (declared.insert(name).second) {
      std::string members;
      for (const auto &[index, type] : llvm::enumerate(interface.results))
        members += llvm::formatv("  {0} result{1};\n", typeName(type), index);
      descriptors += "typedef struct {\n" + members + "} " + name + ";\n\n";
    }
    return name;
  }

  std::string cInterface() {
    std::string text;
    std::vector<std::string> parameters;
    if (returnsThroughPointer())
      parameters.push_back(resultType() + " *results");
    for (const auto &[index, type] : llvm::enumerate(interface.arguments)) {
      const bool isBuffer = isa<BaseMemRefType>(type);
      parameters.push_back(
          llvm::formatv(isBuffer ? "const {0} *arg{1}" : "{0} arg{1}", typeName(type), index));
      if (isBuffer)
        text += comment("arg" + Twine(index) + ": " + debugString(type) +
                        (interface.mayWrite[index] ? ", which may be written." : ", which is only read."));
    }
    for (const auto &[index, type] : llvm::enumerate(interface.results))
      if (isa<BaseMemRefType>(type))
        text +=
            comment("result" + Twine(index) + ": " + debugString(type) +
                    (interface.ownership.callerFrees[index] ? ". Pass its `allocated` to `free`."
                                                            : ". It is no new buffer, so do not free it."));
    return text + (returnsThroughPointer() ? "void" : resultType()) + " " + wrapper.name +
           listOf(parameters) + wrapper.label + ";\n\n";
  }

  /// The function itself follows the C calling convention only where it takes and gives scalars.
  std::string directCall() {
    if (returnsThroughPointer() || llvm::any_of(interface.arguments, llvm::IsaPred<BaseMemRefType>) ||
        interface.entry->hasLocalLinkage())
      return "";
    std::vector<std::string> parameters;
    for (const auto &[index, type] : llvm::enumerate(interface.arguments))
      parameters.push_back(llvm::formatv("{0} arg{1}", typeName(type), index));
    const Declared symbol(interface.entry->getName());
    return resultType() + " " + symbol.name + listOf(parameters) + symbol.label + ";\n\n";
  }

  std::string descriptorOf(MemRefType type, size_t index) {
    const auto braced = [](ArrayRef<int64_t> numbers) {
      return numbers.empty()
                 ? ""
                 : llvm::formatv(", {{{0}}", llvm::make_range(numbers.begin(), numbers.end())).str();
    };
    return llvm::formatv("  const {0} buffer{1} = {{({2} *)arg{1}, ({2} *)arg{1}, 0{3}{4}};\n",
                         typeName(type), index, elementType(type.getElementType()), braced(type.getShape()),
                         braced(type.getStridesAndOffset().first));
  }

  /// Where all shapes are static, a caller needs no descriptors.
  std::string arrayCall() {
    const auto all = llvm::to_vector(llvm::concat<const Type>(interface.arguments, interface.results));
    if (llvm::none_of(all, isPlainArray) ||
        llvm::any_of(all, [](Type it) { return isa<BaseMemRefType>(it) && !isPlainArray(it); }))
      return "";
    std::vector<std::string> parameters, passed;
    std::string before, after;
    if (returnsThroughPointer()) {
      before = "  " + resultType() + " results;\n";
      passed.emplace_back("&results");
    }
    for (const auto &[index, type] : llvm::enumerate(interface.arguments)) {
      const auto array = dyn_cast<MemRefType>(type);
      parameters.push_back(array ? llvm::formatv("{0}{1} *arg{2}", interface.mayWrite[index] ? "" : "const ",
                                                 elementType(array.getElementType()), index)
                                       .str()
                                 : llvm::formatv("{0} arg{1}", scalarType(type), index).str());
      passed.push_back((array ? "&buffer" : "arg") + std::to_string(index));
      before += array ? descriptorOf(array, index) : "";
    }
    for (const auto &[index, type] :
         llvm::enumerate(returnsThroughPointer() ? ArrayRef(interface.results) : ArrayRef<Type>())) {
      const std::string own =
          interface.results.size() == 1 ? "results" : "results.result" + std::to_string(index);
      const auto array = dyn_cast<MemRefType>(type);
      parameters.push_back(llvm::formatv("{0} *result{1}", elementType(getElementTypeOrSelf(type)), index));
      after += array ? llvm::formatv("  memmove(result{0}, {1}.aligned, {2} * sizeof *result{0});\n", index,
                                     own, array.getNumElements())
                           .str()
                     : llvm::formatv("  *result{0} = {1};\n", index, own).str();
      after += interface.ownership.callerFrees[index] ? "  free(" + own + ".allocated);\n" : "";
    }
    const std::string returned = returnsThroughPointer() ? "void" : resultType();
    return comment("The same on plain row-major arrays. It leaves nothing to free.") + "static inline " +
           returned + " " + prefix + "_run" + listOf(parameters) + " {\n" + before +
           (returned == "void" ? "  " : "  return ") + wrapper.name + "(" + llvm::join(passed, ", ") +
           ");\n" + after + "}\n\n";
  }

  const cost::Interface &interface;
  ArrayRef<cost::Lifetime> buffers;
  const Core &core;
  const std::string prefix;
  const Declared wrapper;
  llvm::StringSet<> declared;
  std::string descriptors;
};

} // namespace

llvm::Expected<std::string> headerOf(const cost::CompiledFunction &compiled, const Core &core) {
  const cost::Interface &interface = compiled.interface;
  if (!interface.wrapper)
    return llvm::createStringError("a function in the LLVM dialect gets no C interface from MLIR");
  for (const Type type : llvm::concat<const Type>(interface.arguments, interface.results))
    if (const auto buffer = dyn_cast<BaseMemRefType>(type);
        (buffer ? elementType(buffer.getElementType()) : scalarType(type)).empty())
      return llvm::createStringError("C has no type for the function's " + debugString(type));
  return HeaderWriter(compiled, core).write();
}

} // namespace loupe::analysis
