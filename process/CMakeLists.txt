loupe_library(loupe-process SOURCES *.cpp LINK loupe-report)
