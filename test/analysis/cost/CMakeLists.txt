loupe_unit_test(cost-tests SOURCES *.cpp PCH Mlir LINK loupe-analysis loupe-passes loupe-view)
target_compile_definitions(cost-tests PRIVATE LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
