find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME release COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_release.py" -v)
set_tests_properties(release PROPERTIES ENVIRONMENT "LOUPE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

add_test(NAME downloads COMMAND "${PROJECT_SOURCE_DIR}/test/needs" "${lack_of_node}"
  "${Python3_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/test_downloads.py" -v)
set_tests_properties(downloads PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "LOUPE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
