add_subdirectory(base)
add_subdirectory(image)
add_subdirectory(os)

set(trampoline unwind/trampoline_${LEAKSCAN_OS}_${LEAKSCAN_CPU}.c)
if(NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${trampoline})
    set(trampoline unwind/trampoline.c)
endif()

add_library(leakscan_scanner STATIC
    mark/filter.c mark/filter_${LEAKSCAN_CPU}.c mark/heap.c mark/leaks.c mark/marker.c
    mark/pointers.c mark/queue.c mark/trail.c
    roots/areas.c roots/modules.c roots/origins.c roots/scan.c roots/survey.c roots/threads.c
    table/row.c table/table.c
    unwind/cfi.c unwind/expression.c unwind/unwinder.c ${trampoline})
target_link_libraries(leakscan_scanner PUBLIC leakscan_os)
