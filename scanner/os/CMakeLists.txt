add_library(leakscan_os STATIC)
target_link_libraries(leakscan_os PUBLIC leakscan_image leakscan_base)
include(${LEAKSCAN_OS}/sources.cmake)
