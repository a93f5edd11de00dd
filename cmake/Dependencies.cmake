find_program(LLVM_CONFIG llvm-config-22 REQUIRED)
execute_process(COMMAND ${LLVM_CONFIG} --prefix OUTPUT_VARIABLE llvm_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(MLIR REQUIRED CONFIG HINTS "${llvm_prefix}/lib/cmake/mlir")
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Graphviz REQUIRED IMPORTED_TARGET libgvc)
pkg_check_modules(Seccomp REQUIRED IMPORTED_TARGET libseccomp)
find_package(mimalloc REQUIRED)
find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Svg Test)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime CCACHE_DEPEND=1 ${CCACHE})
endif()

# Front ends link only LLVM's small static support library: loading libLLVM would cost each start 20 ms.
add_library(loupe::llvm-support INTERFACE IMPORTED)
target_link_libraries(loupe::llvm-support INTERFACE
  "${LLVM_LIBRARY_DIR}/libLLVMSupport.a" "${LLVM_LIBRARY_DIR}/libLLVMDemangle.a" Threads::Threads)

add_library(loupe::mlir INTERFACE IMPORTED)
target_link_libraries(loupe::mlir INTERFACE MLIR LLVM)

# CMake refuses a program that links both, so MLIR can't reach a front end through a library.
foreach(flavour llvm-support mlir)
  set_target_properties(loupe::${flavour} PROPERTIES
    INTERFACE_LOUPE_LLVM ${flavour} COMPATIBLE_INTERFACE_STRING LOUPE_LLVM)
endforeach()

# Debian 12's own Node.js bundles the page, but is too old to pack the extension or to drive a browser.
find_program(node node NO_CACHE REQUIRED)
execute_process(COMMAND ${node} --print "parseInt(process.versions.node)" OUTPUT_VARIABLE node_version
  OUTPUT_STRIP_TRAILING_WHITESPACE)
set(lack_of_node "")
if(node_version LESS 20)
  set(lack_of_node "it needs Node.js 20 or later, and this is ${node_version}")
endif()
