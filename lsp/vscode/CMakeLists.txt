if(lack_of_node)
  message(STATUS "The VS Code extension is not packed: ${lack_of_node}")
  return()
endif()

file(READ package.json manifest)
string(JSON version GET "${manifest}" version)
if(NOT version STREQUAL PROJECT_VERSION)
  message(FATAL_ERROR "lsp/vscode/package.json has the version ${version}, and the project ${PROJECT_VERSION}")
endif()

set(tools "${PROJECT_SOURCE_DIR}/node_modules/.bin")
find_program(ESBUILD esbuild PATHS "${tools}" NO_DEFAULT_PATH REQUIRED)
find_program(VSCE vsce PATHS "${tools}" NO_DEFAULT_PATH REQUIRED)

set(vsix "${PROJECT_BINARY_DIR}/mlir-loupe.vsix")
set(staged "${CMAKE_CURRENT_BINARY_DIR}/package")
file(MAKE_DIRECTORY "${staged}")
file(GLOB scripts CONFIGURE_DEPENDS src/*.ts)
set(assets package.json language-configuration.json mlir.tmLanguage.json README.md)
list(TRANSFORM assets PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
list(APPEND assets "${PROJECT_SOURCE_DIR}/LICENSE")

add_custom_command(OUTPUT "${vsix}" DEPENDS ${scripts} ${assets} WORKING_DIRECTORY "${staged}" VERBATIM
  COMMENT "Packing the VS Code extension"
  COMMAND ${CMAKE_COMMAND} -E copy ${assets} .
  COMMAND ${ESBUILD} "${CMAKE_CURRENT_SOURCE_DIR}/src/extension.ts" --bundle --minify --platform=node
    --target=node20 --external:vscode --log-level=warning --outfile=extension.js --metafile=../inputs.json
  COMMAND ${VSCE} package --no-dependencies --allow-missing-repository --out "${vsix}")
add_custom_target(vsix ALL DEPENDS "${vsix}")
install(FILES "${vsix}" DESTINATION "${CMAKE_INSTALL_DATADIR}/mlir-loupe")
