loupe_library(loupe-client SOURCES *.cpp LINK loupe-report)
