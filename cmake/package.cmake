# `cpack` makes two Debian packages: semscene and libsemscene-dev.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The semscene project" CACHE STRING "The packages' Maintainer field")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)

set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME semscene)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION "The server, batch client and trainer, with the outdoor model.")
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_RECOMMENDS ca-certificates)

set(CPACK_DEBIAN_DEV_PACKAGE_NAME libsemscene-dev)
set(CPACK_DEBIAN_DEV_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEV_DESCRIPTION "The C++ client and core libraries, for find_package(semscene).")
file(STRINGS scripts/packages.txt needed REGEX "^lib.*-dev$")
list(JOIN needed ", " needed)
set(CPACK_DEBIAN_DEV_PACKAGE_DEPENDS
    "semscene (= ${PROJECT_VERSION}), nlohmann-json3-dev, pkgconf, ${needed}")

include(CPack)
