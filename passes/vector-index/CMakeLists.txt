# Free of MLIR, so that front ends can link it.
loupe_library(loupe-vector-index-text SOURCES Swap.cpp LINK loupe-support)

find_program(MLIR_TBLGEN mlir-tblgen HINTS "${LLVM_TOOLS_BINARY_DIR}" NO_DEFAULT_PATH REQUIRED)
list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
foreach(part dialect-decls dialect-defs op-decls op-defs)
  add_custom_command(OUTPUT ${part}.inc DEPENDS Ops.td
    COMMAND ${MLIR_TBLGEN} -gen-${part} ${includes} "${CMAKE_CURRENT_SOURCE_DIR}/Ops.td" -o ${part}.inc)
  list(APPEND generated ${part}.inc)
endforeach()
add_custom_target(loupe-vector-index-ops DEPENDS ${generated})
