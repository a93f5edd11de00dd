loupe_unit_test(lsp-text-test SOURCES *.cpp LINK loupe-lsp-text loupe-report loupe::llvm-support)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(NODE node REQUIRED)
foreach(suite stock rpc transforms layers review neovim)
  add_test(NAME lsp-${suite} COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py" -v)
endforeach()
add_test(NAME lsp-vscode COMMAND ${NODE} --test --test-reporter=spec "${CMAKE_CURRENT_SOURCE_DIR}/vscode.test.mjs")
set_tests_properties(lsp-stock lsp-rpc lsp-transforms lsp-layers lsp-review lsp-neovim lsp-vscode PROPERTIES
  ENVIRONMENT "LOUPE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};LLVM_BIN=${LLVM_TOOLS_BINARY_DIR}")
set_tests_properties(lsp-vscode PROPERTIES PROCESSORS 2)
