include(GNUInstallDirs)

add_library(leakscan_runtime OBJECT
    api.c clearing.c exit.c options.c page_set.c profile.c record.c roots.c runtime.c settings.c
    run_news.c standard_error.c thread.c timeline.c
    adoption.c program.c
    check/check.c check/command.c check/conclude.c check/inspect.c check/inventory.c check/judge.c
    check/leak_holders.c check/pause.c check/translator.c
    live/callers.c live/live.c live/series.c
    stacks/capture.c stacks/frame_cache.c stacks/frames.c stacks/memo.c stacks/modules.c
    stacks/own_stack.c stacks/store.c)
target_include_directories(leakscan_runtime PUBLIC ${LEAKSCAN_OS})
target_link_libraries(leakscan_runtime PUBLIC leakscan_report leakscan_scanner)

file(RELATIVE_PATH bin_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
set_source_files_properties(check/command.c PROPERTIES COMPILE_DEFINITIONS
    "LEAKSCAN_BIN_FROM_LIB=\"${bin_from_lib}\";LEAKSCAN_INSTALLED_BIN=\"${CMAKE_INSTALL_FULL_BINDIR}\"")

add_library(leakscan SHARED)
target_link_libraries(leakscan PRIVATE leakscan_runtime)
add_dependencies(leakscan leakscan_command)

include(${LEAKSCAN_OS}/link.cmake)
