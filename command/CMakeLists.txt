include(GNUInstallDirs)

# All but main(), so that unit tests and fuzz targets can link it too.
leakscan_find_sources(sources *.c)
list(REMOVE_ITEM sources cli/main.c)
add_library(leakscan_cli STATIC ${sources})
target_link_libraries(leakscan_cli PUBLIC leakscan_scanner)
include(libraries.cmake)
if(LEAKSCAN_LIBC STREQUAL glibc) # Before 2.34 these are libraries of their own.
    target_link_libraries(leakscan_cli PUBLIC dl pthread rt)
endif()
add_subdirectory(formats/html)

# The command finds the runtime from its own place, so an installation can be moved.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(base/paths.c PROPERTIES
    COMPILE_DEFINITIONS LEAKSCAN_BIN_TO_LIB="${bin_to_lib}")

add_executable(leakscan_command cli/main.c)
target_link_libraries(leakscan_command PRIVATE leakscan_cli)
set_target_properties(leakscan_command PROPERTIES OUTPUT_NAME leakscan)
