# The part that also runs inside the host, and so never calls malloc.
add_library(leakscan_report STATIC
    fingerprint.c function_names.c utf8.c
    formats/stack_text.c formats/text.c
    formats/json_writer.c formats/snapshot.c formats/snapshot_schema.c)
target_link_libraries(leakscan_report PUBLIC leakscan_base)
add_subdirectory(cli)
add_subdirectory(combine)
add_subdirectory(load)
