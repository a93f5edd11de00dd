loupe_library(loupe-support SOURCES *.cpp text/*.cpp process/*.cpp)
