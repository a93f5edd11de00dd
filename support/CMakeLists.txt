loupe_library(loupe-support SOURCES text/*.cpp process/*.cpp)
