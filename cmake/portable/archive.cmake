# What `cpack` makes of a build with toolchain.cmake: an installation that needs only glibc.
set(bundled ${CMAKE_INSTALL_LIBDIR}/leakscan)
file(RELATIVE_PATH bin_to_bundled ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_PREFIX}/${bundled})
set_target_properties(leakscan_command PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_bundled})
# An RPATH, unlike a RUNPATH, comes before the LD_LIBRARY_PATH that is meant for the program.
target_link_options(leakscan_command PRIVATE LINKER:--disable-new-dtags)

install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY
    COMMAND python3 \"${CMAKE_CURRENT_LIST_DIR}/bundle.py\" \"${LEAKSCAN_PORTABLE_TOOLS}\"
            \"$<TARGET_FILE:leakscan_command>\" \"\${CMAKE_INSTALL_PREFIX}/${bundled}\"
            \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_DOCDIR}/libraries\")")
# It is linked in statically, and NOTICE says how to replace it.
install(FILES /usr/share/common-licenses/GPL-2 /usr/share/common-licenses/LGPL-2.1
        DESTINATION ${CMAKE_INSTALL_DOCDIR}/libraries/libiberty)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME leakscan-${PROJECT_VERSION}-${LEAKSCAN_CPU})
