loupe_unit_test(support-test SOURCES *.cpp LINK loupe-support loupe::llvm-support)
