loupe_library(loupe-analysis SOURCES */*.cpp */*/*.cpp PCH Mlir LINK loupe-report loupe-cores loupe::mlir PkgConfig::Seccomp)
