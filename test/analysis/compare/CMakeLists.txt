loupe_unit_test(subsequence-test SOURCES *.cpp ${PROJECT_SOURCE_DIR}/analysis/compare/Subsequence.cpp LINK loupe::llvm-support)
