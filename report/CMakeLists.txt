# The part that also runs inside the host, and so never calls malloc.
add_library(leakscan_report STATIC
    utf8.c
    formats/json_writer.c formats/snapshot.c formats/snapshot_schema.c)
target_link_libraries(leakscan_report PUBLIC leakscan_base)
add_subdirectory(cli)
