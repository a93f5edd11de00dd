find_package(GTest REQUIRED)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

# Every .mlir and .test file with a RUN line. `build/bin/loupe-lit PATH` runs some of them.
find_program(LIT lit HINTS "${LLVM_TOOLS_BINARY_DIR}" REQUIRED)
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/loupe-lit.in" CONTENT [[#!/bin/sh
exec '@LIT@' --succinct --verbose --param 'build=@PROJECT_BINARY_DIR@' --param 'llvm=@LLVM_TOOLS_BINARY_DIR@' "$@"
]] @ONLY)
configure_file("${PROJECT_BINARY_DIR}/loupe-lit.in" "${PROJECT_BINARY_DIR}/bin/loupe-lit" COPYONLY
  FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
add_test(NAME lit COMMAND "${PROJECT_BINARY_DIR}/bin/loupe-lit" "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(lit PROPERTIES PROCESSORS 2)
