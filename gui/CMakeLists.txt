set(CMAKE_AUTOMOC ON)
set(icons "${PROJECT_SOURCE_DIR}/resources/icons")

# The models make no widget. They link Qt's for the precompiled header and the plain text layout.
loupe_library(loupe-gui-model PCH Qt SOURCES model/*.cpp LINK loupe-client loupe-view loupe-writers loupe-page Qt6::Widgets Qt6::Svg)

loupe_library(loupe-gui-widgets PCH Qt SOURCES widgets/*.cpp LINK loupe-gui-model)
qt_add_resources(loupe-gui-widgets icons PREFIX /icons BASE "${icons}" FILES "${icons}/actions.svg" "${icons}/mlir-loupe.svg")
target_compile_definitions(loupe-gui-widgets PRIVATE LOUPE_GUI_VERSION="${PROJECT_VERSION}")

loupe_program(mlir-loupe-gui PCH Qt SOURCES Main.cpp LINK loupe-gui-widgets loupe::llvm-support)
set_target_properties(mlir-loupe-gui PROPERTIES AUTOMOC OFF)

install(FILES mlir-loupe.desktop DESTINATION "${CMAKE_INSTALL_DATADIR}/applications")
install(FILES mlir-loupe.xml DESTINATION "${CMAKE_INSTALL_DATADIR}/mime/packages")
install(FILES "${icons}/mlir-loupe.svg" DESTINATION "${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps")
