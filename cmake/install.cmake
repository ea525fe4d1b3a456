# What `cmake --install` and CPack deliver. No installed file names the prefix, so it can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(templates ${CMAKE_CURRENT_LIST_DIR}/package)
set(staged ${PROJECT_BINARY_DIR}/package)

install(TARGETS leakscan_command RUNTIME)
install(TARGETS leakscan LIBRARY)
install(FILES ${LEAKSCAN_LINK_FILES} TYPE LIB)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
# The command has libiberty's demanglers in it, so their notice goes wherever it goes.
install(FILES ${templates}/NOTICE TYPE DOC)
install(DIRECTORY docs/ TYPE DOC PATTERN man EXCLUDE)
install(FILES ${templates}/completion.bash RENAME leakscan
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

# pkg-config
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${templates}/leakscan.pc.in ${staged}/leakscan.pc @ONLY)
configure_file(${templates}/leakscan-wrap.pc.in ${staged}/leakscan-wrap.pc @ONLY)
install(CODE "
    set(version ${PROJECT_VERSION})
    set(architecture \"${CMAKE_LIBRARY_ARCHITECTURE}\")
    set(folder \"${CMAKE_INSTALL_LIBDIR}\")
    set(output \"${staged}/leakscan-libdir.pc\")
    include(\"${templates}/libdir.cmake\")")
install(FILES ${staged}/leakscan.pc ${staged}/leakscan-wrap.pc ${staged}/leakscan-libdir.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
file(CREATE_LINK ../libleakscan.a ${staged}/libleakscan.a SYMBOLIC)
install(FILES ${staged}/libleakscan.a DESTINATION ${CMAKE_INSTALL_LIBDIR}/leakscan-static)

# find_package
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/leakscan)
configure_package_config_file(${templates}/leakscan-config.cmake.in ${staged}/leakscan-config.cmake
    INSTALL_DESTINATION ${config_folder}
    PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(${staged}/leakscan-config-version.cmake
    COMPATIBILITY SameMajorVersion)
install(FILES ${staged}/leakscan-config.cmake ${staged}/leakscan-config-version.cmake
              ${templates}/leakscan-add-test.cmake
        DESTINATION ${config_folder})

# The command's manual pages are made from its --help, which needs a command that runs here.
install(FILES docs/man/leakscan.3 DESTINATION ${CMAKE_INSTALL_MANDIR}/man3)
if(NOT CMAKE_CROSSCOMPILING)
    set(notes ${PROJECT_SOURCE_DIR}/docs/man/leakscan.1.in)
    add_custom_command(OUTPUT ${staged}/man1/leakscan.1
        COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:leakscan_command> -DNOTES=${notes}
                -DVERSION=${PROJECT_VERSION} -DFOLDER=${staged}/man1 -P ${templates}/manual.cmake
        DEPENDS leakscan_command ${templates}/manual.cmake ${notes}
        VERBATIM)
    add_custom_target(leakscan_manual ALL DEPENDS ${staged}/man1/leakscan.1)
    install(DIRECTORY ${staged}/man1 TYPE MAN)
endif()

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_STRIP_FILES ON)
    if(LEAKSCAN_PORTABLE_TOOLS)
        include(${CMAKE_CURRENT_LIST_DIR}/portable/archive.cmake)
    else()
        include(${templates}/debian.cmake)
    endif()
    include(CPack)
endif()
