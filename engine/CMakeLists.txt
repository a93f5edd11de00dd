loupe_library(loupe-text SOURCES text/*.cpp LINK loupe-report)
loupe_library(loupe-engine SOURCES benchmark/*.cpp check/*.cpp compare/*.cpp cost/*.cpp document/*.cpp edit/*.cpp select/*.cpp serve/*.cpp
  steps/*.cpp tool/*.cpp PCH Mlir LINK loupe-text loupe-passes loupe-analysis)
target_link_libraries(loupe-engine PUBLIC loupe-layout)
loupe_program(mlir-loupe-worker SOURCES Main.cpp PCH Mlir LINK mimalloc loupe-engine)
# An estimate on disk, or a timing, holds only for the build that compiled its code.
target_link_options(mlir-loupe-worker PRIVATE -Wl,--build-id=sha1)
