# Everything in report/ that only the command needs. Other folders add to it with target_sources().
add_library(leakscan_cli STATIC
    ../formats/json.c
    ../formats/own_code.c
    ../formats/sarif.c
    ../formats/suppressions.c
    ../metric.c
    allocators.c
    answers.c
    arguments.c
    check.c
    child.c
    console.c
    destination.c
    diff.c
    launch.c
    merge.c
    paths.c
    program.c
    report.c
    run.c
    scratch.c
    show.c
    target.c
    verdicts.c
    watch.c
    ${LEAKSCAN_OS}/executable.c
    ${LEAKSCAN_OS}/installed.c
    ${LEAKSCAN_OS}/platform.c
    ${LEAKSCAN_OS}/reach.c
    sections.c
    writers.c
)
target_link_libraries(leakscan_cli PUBLIC leakscan_report leakscan_image)

# The command finds the runtime from its own place, so an installation can be moved.
include(GNUInstallDirs)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(paths.c PROPERTIES
    COMPILE_DEFINITIONS LEAKSCAN_BIN_TO_LIB="${bin_to_lib}")

add_executable(leakscan_command main.c)
target_link_libraries(leakscan_command PRIVATE leakscan_cli)
set_target_properties(leakscan_command PROPERTIES OUTPUT_NAME leakscan)

if(LEAKSCAN_OS STREQUAL darwin)
    target_sources(leakscan_cli PRIVATE darwin/obstacle.c)
endif()
