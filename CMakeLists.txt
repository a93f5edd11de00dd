cmake_minimum_required(VERSION 3.25)
project(mlir-loupe VERSION 1.0.0 LANGUAGES C CXX
  DESCRIPTION "Shows what an MLIR transform changes, whether it is right and whether it pays on RVV")

include(GNUInstallDirs)
include(CTest)
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(Dependencies)
include(Targets)

foreach(folder support report cores passes analysis viz engine client cli lsp gui)
  add_subdirectory(${folder})
endforeach()
add_custom_target(folders ALL VERBATIM COMMENT "Checking the folders' includes"
  COMMAND ${CMAKE_COMMAND} "-DROOT=${PROJECT_SOURCE_DIR}" -P "${PROJECT_SOURCE_DIR}/cmake/CheckFolders.cmake")
include(Packaging)
if(BUILD_TESTING)
  add_subdirectory(test)
endif()
