add_library(loupe-toy MODULE)
loupe_configure(loupe-toy SOURCES Inputs/ToyPlugin.cpp PCH Mlir LINK loupe::mlir)
set_target_properties(loupe-toy PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
