# What `cpack` makes of an ordinary build.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The leakscan project")
set(CPACK_PACKAGE_DESCRIPTION
    "Link it or preload it to find memory leaks, with their stacks, in unmodified programs.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libunwind8) # Loaded at run time, so not found by the above.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libdebuginfod1)

# The rules for installing then see the real prefix, and not the folder that is packed.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)

set(terms ${PROJECT_SOURCE_DIR}/LICENSE ${CMAKE_CURRENT_LIST_DIR}/NOTICE)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${terms})
file(MAKE_DIRECTORY ${staged}/debian)
execute_process(COMMAND ${CMAKE_COMMAND} -E cat ${terms} OUTPUT_FILE ${staged}/debian/copyright)
set(CPACK_INSTALLED_DIRECTORIES ${staged}/debian usr/share/doc/leakscan)
