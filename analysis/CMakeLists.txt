loupe_library(loupe-analysis SOURCES *.cpp */*.cpp PCH Mlir LINK loupe-report loupe::mlir PkgConfig::Seccomp)
