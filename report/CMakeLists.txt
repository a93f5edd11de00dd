loupe_library(loupe-report SOURCES *.cpp channel/*.cpp LINK loupe-support)
