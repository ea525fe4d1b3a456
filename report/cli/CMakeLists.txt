# Everything in report/ that only the command needs. Other folders add to it with target_sources().
add_library(leakscan_cli STATIC
    ../metric.c
    arguments.c
    console.c
    writers.c
)
target_link_libraries(leakscan_cli PUBLIC
    $<TARGET_NAME_IF_EXISTS:leakscan_report> $<TARGET_NAME_IF_EXISTS:leakscan_image> leakscan_base)

add_executable(leakscan_command main.c)
target_link_libraries(leakscan_command PRIVATE leakscan_cli)
set_target_properties(leakscan_command PROPERTIES OUTPUT_NAME leakscan)
