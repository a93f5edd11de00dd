find_package(Python3 3.10 REQUIRED)
add_test(NAME property
  COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/run.py" --bin "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
set_tests_properties(property PROPERTIES PROCESSORS 2)
