loupe_library(loupe-text SOURCES text/*.cpp LINK loupe-report)
