add_executable(loupe-fuzz)
loupe_configure(loupe-fuzz SOURCES *.cpp LINK loupe-text loupe-writers loupe-vector-index-text loupe-lsp-text loupe::llvm-support)
target_link_options(loupe-fuzz PRIVATE -fsanitize=fuzzer)

# Replays the examples and past finds. docs/architecture.md says how to search for more.
file(GLOB seeds CONFIGURE_DEPENDS Inputs/* ../cases/* ../review/Inputs/*.mlir "${PROJECT_SOURCE_DIR}/resources/examples/*.mlir")
add_test(NAME fuzz-replay COMMAND loupe-fuzz ${seeds})
