add_subdirectory(base)
add_subdirectory(image)
add_subdirectory(os)

add_library(leakscan_scanner STATIC
    mark/filter.c mark/filter_${LEAKSCAN_CPU}.c mark/heap.c mark/leaks.c mark/marker.c
    mark/pointers.c mark/trail.c
    roots/areas.c roots/modules.c roots/origins.c roots/scan.c roots/survey.c roots/threads.c
    table/row.c table/table.c
    unwind/cfi.c unwind/expression.c unwind/unwinder.c)
target_link_libraries(leakscan_scanner PUBLIC leakscan_os)
