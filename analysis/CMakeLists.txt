loupe_library(loupe-analysis SOURCES */*.cpp PCH Mlir LINK loupe-process loupe::mlir PkgConfig::Seccomp)
