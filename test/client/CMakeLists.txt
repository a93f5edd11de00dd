loupe_unit_test(client-test SOURCES *.cpp LINK loupe-client loupe::llvm-support)
add_dependencies(client-test mlir-loupe-worker)
