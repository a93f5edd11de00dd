loupe_library(loupe-analysis SOURCES */*.cpp */*/*.cpp PCH Mlir LINK loupe-report loupe-cores loupe::mlir PkgConfig::Seccomp)

# A benchmark's runtime runs on the board, so it is compiled for RISC-V, and without vectors. The worker holds it.
file(GLOB runtime_sources CONFIGURE_DEPENDS benchmark/runtime/*.c)
file(GLOB runtime_headers CONFIGURE_DEPENDS benchmark/runtime/*.h)
find_path(RISCV_LIBC_HEADERS gnu/stubs-lp64d.h PATHS /usr/riscv64-linux-gnu/include /usr/include/riscv64-linux-gnu
  NO_DEFAULT_PATH)
if(NOT RISCV_LIBC_HEADERS)
  message(FATAL_ERROR "The C library for RISC-V is missing. Run scripts/setup, or install libc6-dev-riscv64-cross.")
endif()
add_custom_command(OUTPUT BenchmarkRuntime.inc BYPRODUCTS BenchmarkRuntime.o VERBATIM
  DEPENDS ${runtime_sources} ${runtime_headers} "${PROJECT_SOURCE_DIR}/cmake/ListBytes.cmake"
  COMMENT "Compiling the benchmark's runtime"
  COMMAND ${CMAKE_C_COMPILER} --target=riscv64-linux-gnu -march=rv64gc -std=gnu17 -O2 -Wall -Wextra
    -isystem ${RISCV_LIBC_HEADERS} -I "${PROJECT_SOURCE_DIR}" -fuse-ld=lld -nostdlib -r ${runtime_sources}
    -o BenchmarkRuntime.o
  COMMAND ${CMAKE_COMMAND} -DINPUT=BenchmarkRuntime.o -DOUTPUT=BenchmarkRuntime.inc
    -P "${PROJECT_SOURCE_DIR}/cmake/ListBytes.cmake")
target_sources(loupe-analysis PRIVATE BenchmarkRuntime.inc)
