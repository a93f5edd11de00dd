set(CMAKE_AUTOMOC ON)

add_executable(loupe-gui-test)
loupe_configure(loupe-gui-test PCH Qt SOURCES *Test.cpp TestMain.cpp LINK loupe-gui-widgets loupe::llvm-support Qt6::Test)
add_dependencies(loupe-gui-test mlir-loupe mlir-loupe-worker mlir-loupe-gui)
target_compile_definitions(loupe-gui-test PRIVATE MLIR_OPT="${LLVM_TOOLS_BINARY_DIR}/mlir-opt")
foreach(suite DocumentTest WindowTest FilesTest ReviewTest ScreensTest)
  add_test(NAME gui-${suite} COMMAND loupe-gui-test ${suite})
  set_tests_properties(gui-${suite} PROPERTIES ENVIRONMENT "LOUPE_SOURCE_DIR=${PROJECT_SOURCE_DIR}")
endforeach()
find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME gui-BoardTest COMMAND Python3::Interpreter "${PROJECT_SOURCE_DIR}/test/board/Inputs/with_sshd.py"
  $<TARGET_FILE:loupe-gui-test> BoardTest)

# What test/bench/gui.py runs.
add_executable(loupe-gui-bench)
loupe_configure(loupe-gui-bench PCH Qt SOURCES Benchmark.cpp LINK loupe-gui-widgets loupe::llvm-support Qt6::Test)
set_target_properties(loupe-gui-bench PROPERTIES AUTOMOC OFF)
add_dependencies(loupe-gui-bench mlir-loupe-worker)
