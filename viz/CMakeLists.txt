add_subdirectory(page)
