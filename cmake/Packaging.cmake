# The programs find the examples at the same relative path in a build tree and in an installation.
install(DIRECTORY resources/examples DESTINATION share/mlir-loupe)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/mlir-loupe")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/resources/examples" "${PROJECT_BINARY_DIR}/share/mlir-loupe/examples" SYMBOLIC)

install(FILES README.md DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}" RENAME copyright)

find_program(HELP2MAN help2man REQUIRED)
add_custom_command(OUTPUT mlir-loupe.1 DEPENDS mlir-loupe mlir-loupe-worker resources/man-sections.h2m VERBATIM
  COMMAND ${HELP2MAN} --no-info --locale C.UTF-8 --include "${PROJECT_SOURCE_DIR}/resources/man-sections.h2m"
    --output mlir-loupe.1 $<TARGET_FILE:mlir-loupe>)
add_custom_target(man ALL DEPENDS mlir-loupe.1)
install(FILES "${PROJECT_BINARY_DIR}/mlir-loupe.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The MLIR Loupe maintainers")
set(CPACK_PACKAGE_DESCRIPTION "A command line, a language server with a VS Code extension, and a desktop app.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What dpkg-shlibdeps does not find: what Qt loads at run time, and LLVM.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, qt6-wayland, fonts-dejavu-core, libllvm22")
# What --emit-benchmark links with, and what --board starts.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "lld-22, libc6-dev-riscv64-cross, libgcc-12-dev-riscv64-cross, openssh-client")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "mlir-22-tools, graphviz")
include(CPack)
