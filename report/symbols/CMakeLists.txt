target_sources(leakscan_cli PRIVATE symbolize.c variables.c)
add_subdirectory(${LEAKSCAN_OS})
