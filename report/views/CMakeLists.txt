target_sources(leakscan_cli PRIVATE
    call_tree.c columns.c cost.c holdings.c must.c places.c ranking.c
    narrow.c patterns.c wrappers.c
    efficiency.c growth.c holders.c lines.c regions.c regroup.c sites.c timeline.c tree.c)

# The formats of other profilers are made from the same parts.
find_package(ZLIB REQUIRED)
target_sources(leakscan_cli PRIVATE
    ../formats/callgrind.c ../formats/folded.c ../formats/gzip.c ../formats/massif.c
    ../formats/pprof.c)
target_link_libraries(leakscan_cli PRIVATE ZLIB::ZLIB)
