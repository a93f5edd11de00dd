loupe_library(loupe-text SOURCES text/*.cpp LINK loupe-report)
loupe_library(loupe-engine SOURCES check/*.cpp compare/*.cpp cost/*.cpp document/*.cpp edit/*.cpp select/*.cpp serve/*.cpp
  steps/*.cpp tool/*.cpp PCH Mlir LINK loupe-text loupe-passes loupe-analysis)
target_link_libraries(loupe-engine PUBLIC loupe-layout)
loupe_program(mlir-loupe-worker SOURCES Main.cpp PCH Mlir LINK loupe-engine)
