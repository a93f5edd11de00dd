// The operands and properties are those of MLIR's scalar ops, so that the generic form reads alike.
include "mlir/IR/OpBase.td"
include "mlir/IR/Properties.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def VectorIndexDialect : Dialect {
  let name = "affvec";
  let summary = "The affine index ops on vectors";
  let cppNamespace = "::loupe::vector_index";
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"
  ];
}

// Types are left to the verifier, which names both sides of a mismatch.
class VectorIndexOp<string mnemonic, list<Trait> traits = []>
    : Op<VectorIndexDialect, mnemonic, !listconcat([Pure], traits)> {
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

def DelinearizeOp : VectorIndexOp<"delinearize_index"> {
  let summary = "splits each lane's index into one index for each dimension";
  let arguments = (ins AnyType:$linear_index, Variadic<Index>:$dynamic_basis,
                       DenseI64ArrayAttr:$static_basis);
  let results = (outs Variadic<AnyType>:$multi_index);
}

def LinearizeOp : VectorIndexOp<"linearize_index", [AttrSizedOperandSegments]> {
  let summary = "joins each lane's indices into one";
  let arguments = (ins Variadic<AnyType>:$multi_index, Variadic<Index>:$dynamic_basis,
                       DenseI64ArrayAttr:$static_basis, UnitProp:$disjoint);
  let results = (outs AnyType:$linear_index);
}
