add_subdirectory(vector-index)

loupe_library(loupe-passes
  SOURCES *.cpp emit/*.cpp nest/*.cpp groups/*.cpp products/*.cpp expand-index/*.cpp pooling/*.cpp cancel-transposes/*.cpp winograd/*.cpp vector-index/Dialect.cpp
  PCH Mlir LINK loupe-report loupe-cores loupe-vector-index-text loupe::mlir)
add_dependencies(loupe-passes loupe-vector-index-ops)

add_library(MLIRLoupePasses MODULE)
loupe_configure(MLIRLoupePasses SOURCES plugin/*.cpp PCH Mlir LINK loupe-passes)
target_compile_definitions(MLIRLoupePasses PRIVATE LOUPE_VERSION="${PROJECT_VERSION}")
# It shares a process with the user's compiler, which should see nothing of it but its entry.
target_link_options(MLIRLoupePasses PRIVATE -Wl,--exclude-libs,ALL)
set_target_properties(MLIRLoupePasses PROPERTIES PREFIX "" DEFINE_SYMBOL ""
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/mlir-loupe")
install(TARGETS MLIRLoupePasses LIBRARY DESTINATION lib/mlir-loupe)
