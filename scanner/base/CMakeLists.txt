add_library(leakscan_base STATIC
    arena.c file.c file_kind.c format.c lock.c map.c memory.c output.c pool.c ranges.c sort.c
    vector.c
    ${LEAKSCAN_OS}/system.c ../cpu/${LEAKSCAN_CPU}/cpu.c)
if(LEAKSCAN_OS STREQUAL linux)
    target_sources(leakscan_base PRIVATE linux/syscall_${LEAKSCAN_CPU}.c)
endif()
