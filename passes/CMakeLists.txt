add_subdirectory(vector-index)

loupe_library(loupe-passes
  SOURCES *.cpp emit/*.cpp products/*.cpp expand-index/*.cpp pooling/*.cpp cancel-transposes/*.cpp winograd/*.cpp vector-index/Dialect.cpp
  PCH Mlir LINK loupe-report loupe-cores loupe-vector-index-text loupe::mlir)
add_dependencies(loupe-passes loupe-vector-index-ops)
