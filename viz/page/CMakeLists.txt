find_program(ESBUILD esbuild PATHS "${PROJECT_SOURCE_DIR}/node_modules/.bin" NO_DEFAULT_PATH REQUIRED)
set(page "${PROJECT_SOURCE_DIR}/resources/page")
file(GLOB page_sources CONFIGURE_DEPENDS "${page}/*.ts" "${page}/style/*.css")

# Each bundle is written as one C++ raw string, which Html.cpp includes.
function(bundle_page entry language output)
  add_custom_command(OUTPUT ${output} DEPENDS ${page_sources} VERBATIM COMMENT "Bundling the page's ${entry}"
    COMMAND ${ESBUILD} "${page}/${entry}" --bundle --minify --charset=utf8 --log-level=warning
      "--banner:${language}=R\"bundle(" "--footer:${language}=)bundle\"" --outfile=${output})
endfunction()
bundle_page(main.ts js Script.inc)
bundle_page(style/page.css css Style.inc)

loupe_library(loupe-page SOURCES *.cpp LINK loupe-writers)
target_sources(loupe-page PRIVATE Script.inc Style.inc)
