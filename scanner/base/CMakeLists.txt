add_library(leakscan_base STATIC
    arena.c file.c format.c map.c memory.c output.c sort.c vector.c
    ${LEAKSCAN_OS}/system.c)
if(LEAKSCAN_OS STREQUAL linux)
    target_sources(leakscan_base PRIVATE linux/syscall_${LEAKSCAN_CPU}.c)
endif()
