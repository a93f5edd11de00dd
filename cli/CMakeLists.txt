loupe_program(mlir-loupe SOURCES *.cpp LINK mimalloc loupe-client loupe-view loupe-writers loupe-page loupe::llvm-support)
target_compile_definitions(mlir-loupe PRIVATE
  LOUPE_VERSION="${PROJECT_VERSION}" LOUPE_MLIR_VERSION="${LLVM_PACKAGE_VERSION}")
