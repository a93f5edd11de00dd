loupe_library(loupe-analysis SOURCES */*.cpp PCH Mlir LINK loupe-process loupe-cores loupe::mlir PkgConfig::Seccomp)
