# The part that also runs inside the host, and so never calls malloc.
add_library(leakscan_report STATIC
    ask.c live_protocol.c naming.c symbol_table.c wire.c
    baseline.c fingerprint.c function_names.c leak_records.c known_leaks.c resemblance.c
    suppressions.c text_file.c utf8.c valgrind_match.c valgrind_parse.c
    formats/stack_text.c formats/text.c
    formats/json_writer.c formats/snapshot.c formats/snapshot_schema.c)
target_link_libraries(leakscan_report PUBLIC
    $<TARGET_NAME_IF_EXISTS:leakscan_os> leakscan_image leakscan_base)
add_subdirectory(cli)
add_subdirectory(combine)
add_subdirectory(load)
add_subdirectory(symbols)
add_subdirectory(views)
add_subdirectory(formats/html)
