loupe_unit_test(page-words-test SOURCES *.cpp LINK loupe-page loupe::llvm-support)

find_program(NODE node REQUIRED)
add_test(NAME page-in-browser COMMAND ${NODE} --test --test-reporter=spec "${CMAKE_CURRENT_SOURCE_DIR}/all.mjs")
set_tests_properties(page-in-browser PROPERTIES ENVIRONMENT "LOUPE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
