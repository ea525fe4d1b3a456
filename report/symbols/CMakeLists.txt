target_sources(leakscan_cli PRIVATE symbolize.c)
add_subdirectory(${LEAKSCAN_OS})
