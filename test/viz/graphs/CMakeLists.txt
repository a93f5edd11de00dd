loupe_unit_test(layout-test SOURCES *.cpp LINK loupe-layout loupe-writers loupe::llvm-support)
