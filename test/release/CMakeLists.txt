find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME release COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_release.py" -v)
set_tests_properties(release PROPERTIES ENVIRONMENT "LOUPE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
