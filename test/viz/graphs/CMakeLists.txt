loupe_unit_test(layout-test SOURCES *.cpp LINK loupe-layout loupe::llvm-support)
