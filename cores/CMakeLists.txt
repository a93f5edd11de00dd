loupe_library(loupe-cores SOURCES *.cpp)
