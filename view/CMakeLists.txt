loupe_library(loupe-view SOURCES *.cpp LINK loupe-report)
