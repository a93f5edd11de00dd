loupe_library(loupe-lsp-text SOURCES text/*.cpp)

loupe_program(mlir-loupe-lsp SOURCES *.cpp rpc/*.cpp stock/*.cpp features/*.cpp main/Main.cpp
  LINK mimalloc loupe-lsp-text loupe-client loupe-page loupe-text loupe-vector-index-text
       "${LLVM_LIBRARY_DIR}/libLLVMSupportLSP.a" loupe::llvm-support)
target_compile_definitions(mlir-loupe-lsp PRIVATE LOUPE_VERSION="${PROJECT_VERSION}")

loupe_program(mlir-loupe-lsp-stock SOURCES main/StockMain.cpp PCH Mlir
  LINK mimalloc loupe-passes loupe-report loupe::mlir)
add_dependencies(mlir-loupe-lsp mlir-loupe-lsp-stock)

add_subdirectory(vscode)
