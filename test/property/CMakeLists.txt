find_package(Python3 3.10 REQUIRED)
function(add_property_test name script)
  add_test(NAME ${name}
    COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/${script}" --bin "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  set_tests_properties(${name} PROPERTIES PROCESSORS 2)
endfunction()
add_property_test(property run.py)
add_property_test(aliasing aliasing.py)
add_property_test(never-slower never_slower.py)
add_property_test(mutants mutants.py)
add_property_test(pipelines pipelines.py)

add_executable(check-as-transform)
loupe_configure(check-as-transform SOURCES CheckAsTransform.cpp PCH Mlir LINK loupe-engine loupe-writers)
