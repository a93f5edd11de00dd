loupe_unit_test(sandbox-test SOURCES *.cpp LINK loupe-analysis)
