set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
# The downloads have their libraries in lib/. Unlike a RUNPATH, an RPATH also finds those of other libraries.
pkg_get_variable(graphviz_libdir libgvc libdir)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib" "${graphviz_libdir}/graphviz")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# CMake would pad the build's RPATH with empty entries, which make the loader search the working folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

include_directories("${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}")
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
add_compile_options(-Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers
  "--warning-suppression-mappings=${PROJECT_SOURCE_DIR}/cmake/suppressed-warnings.txt"
  -ffunction-sections "SHELL:-Xclang -fno-pch-timestamp")
# Our asserts stay on in any build type that has tests.
if(BUILD_TESTING)
  add_compile_options(-UNDEBUG)
endif()
add_link_options(-fuse-ld=lld -Wl,--gc-sections -Wl,--as-needed -Wl,--disable-new-dtags)

# Parsing headers is most of a build, so each of cmake/pch/*.h is parsed once and shared.
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/pch/Empty.cpp" CONTENT "")
foreach(name Support Mlir Qt)
  add_library(pch-${name} OBJECT EXCLUDE_FROM_ALL "${PROJECT_BINARY_DIR}/pch/Empty.cpp")
  file(STRINGS "${PROJECT_SOURCE_DIR}/cmake/pch/${name}.h" headers REGEX "^#include")
  list(TRANSFORM headers REPLACE "^#include " "")
  target_precompile_headers(pch-${name} PRIVATE ${headers})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "cmake/pch/${name}.h")
endforeach()
target_link_libraries(pch-Qt PRIVATE Qt6::Widgets)

# SOURCES are globs, and PCH is Support (the default), Mlir or Qt.
function(loupe_configure target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PCH" "SOURCES;LINK")
  if(NOT arg_PCH)
    set(arg_PCH Support)
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${arg_SOURCES})
  target_sources(${target} PRIVATE ${sources})
  target_link_libraries(${target} PUBLIC ${arg_LINK})
  # CMake would give a program -fPIE, which can't use a header that was precompiled with -fPIC.
  get_target_property(type ${target} TYPE)
  if(type STREQUAL EXECUTABLE)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
    target_compile_options(${target} PRIVATE -fPIC)
  endif()
  target_precompile_headers(${target} REUSE_FROM pch-${arg_PCH})
endfunction()

function(loupe_library target)
  add_library(${target} STATIC)
  loupe_configure(${target} ${ARGN})
endfunction()

# A program links exactly one of loupe::llvm-support and loupe::mlir.
function(loupe_program target)
  add_executable(${target})
  loupe_configure(${target} ${ARGN})
  install(TARGETS ${target})
endfunction()

# A GoogleTest program that CTest runs as one test. LOUPE_SOURCE_DIR is in its environment.
function(loupe_unit_test target)
  add_executable(${target})
  loupe_configure(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE GTest::gtest_main GTest::gmock)
  add_test(NAME ${target} COMMAND ${target})
  set_tests_properties(${target} PROPERTIES ENVIRONMENT "LOUPE_SOURCE_DIR=${PROJECT_SOURCE_DIR}")
endfunction()

# A test that Node.js runs. With a `lack`, it is skipped for that reason, which scripts/test prints.
function(loupe_node_test name file lack)
  add_test(NAME ${name} COMMAND "${PROJECT_SOURCE_DIR}/test/needs" "${lack}"
    ${node} --test --test-reporter=spec "${CMAKE_CURRENT_SOURCE_DIR}/${file}")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77
    ENVIRONMENT "LOUPE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};LLVM_BIN=${LLVM_TOOLS_BINARY_DIR}")
endfunction()
