loupe_unit_test(lsp-text-test SOURCES *.cpp LINK loupe-lsp-text loupe-report loupe::llvm-support)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
foreach(suite stock rpc transforms layers review marks neovim)
  add_test(NAME lsp-${suite} COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py" -v)
endforeach()
set_tests_properties(lsp-stock lsp-rpc lsp-transforms lsp-layers lsp-review lsp-marks lsp-neovim PROPERTIES
  ENVIRONMENT "LOUPE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};LLVM_BIN=${LLVM_TOOLS_BINARY_DIR}")

find_path(code_server share/code-server NO_CACHE NO_DEFAULT_PATH
  PATHS "$ENV{XDG_CACHE_HOME}/mlir-loupe/code-server" "$ENV{HOME}/.cache/mlir-loupe/code-server")
set(lack "${lack_of_node}")
if(NOT lack AND NOT code_server)
  set(lack "it needs code-server, which scripts/setup installs with micromamba")
endif()
foreach(suite vscode vscode-edits vscode-causes vscode-subject)
  loupe_node_test(lsp-${suite} ${suite}.test.mjs "${lack}")
  set_tests_properties(lsp-${suite} PROPERTIES PROCESSORS 2 ENVIRONMENT_MODIFICATION "CODE_SERVER=set:${code_server}")
endforeach()
