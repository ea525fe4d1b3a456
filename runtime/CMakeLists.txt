include(GNUInstallDirs)

leakscan_find_sources(sources *.c)
# These are objects of their own, which link.cmake adds where they belong.
list(REMOVE_ITEM sources link/linux/anchor.c link/linux/preinit.c link/linux/dynamic_only.c
     link/linux/wrap.c)
add_library(leakscan_runtime OBJECT ${sources})
target_include_directories(leakscan_runtime PUBLIC host/${LEAKSCAN_OS})
target_link_libraries(leakscan_runtime PUBLIC leakscan_scanner)

file(RELATIVE_PATH bin_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
set_source_files_properties(ask/command.c PROPERTIES COMPILE_DEFINITIONS
    "LEAKSCAN_BIN_FROM_LIB=\"${bin_from_lib}\";LEAKSCAN_INSTALLED_BIN=\"${CMAKE_INSTALL_FULL_BINDIR}\"")

add_library(leakscan SHARED)
target_link_libraries(leakscan PRIVATE leakscan_runtime)
if(LEAKSCAN_BUILD_COMMAND)
    add_dependencies(leakscan leakscan_command)
endif()

include(link/${LEAKSCAN_OS}/link.cmake)
