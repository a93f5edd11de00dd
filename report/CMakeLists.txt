loupe_library(loupe-report SOURCES *.cpp)
