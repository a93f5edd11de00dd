# dot is linked, not looked up, so that Graphviz reads no configuration and loads no font library.
loupe_library(loupe-layout SOURCES layout/*.cpp LINK loupe-report PkgConfig::Graphviz -lgvplugin_dot_layout)
target_link_options(loupe-layout INTERFACE "-L${graphviz_libdir}/graphviz")

loupe_library(loupe-view SOURCES model/*.cpp LINK loupe-report)
loupe_library(loupe-writers SOURCES writers/*.cpp LINK loupe-view)
add_subdirectory(page)
