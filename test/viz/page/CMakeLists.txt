loupe_unit_test(page-words-test SOURCES *.cpp LINK loupe-page loupe::llvm-support)

loupe_node_test(page-in-browser all.mjs "${lack_of_node}")
loupe_node_test(page-in-firefox firefox.mjs "${lack_of_node}")
