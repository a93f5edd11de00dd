loupe_library(loupe-text SOURCES text/*.cpp LINK loupe-report)
loupe_library(loupe-engine SOURCES document/*.cpp edit/*.cpp serve/*.cpp steps/*.cpp tool/*.cpp PCH Mlir
  LINK loupe-text loupe-process loupe-passes loupe-analysis)
target_link_libraries(loupe-engine PUBLIC loupe-layout)
loupe_program(mlir-loupe-worker SOURCES Main.cpp PCH Mlir LINK loupe-engine)
