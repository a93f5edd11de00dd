loupe_library(loupe-passes SOURCES *.cpp */*.cpp PCH Mlir LINK loupe::mlir)
