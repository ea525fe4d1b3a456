find_path(LEAKSCAN_LIBDW_INCLUDE elfutils/libdw.h REQUIRED)
find_path(LEAKSCAN_LIBIBERTY_INCLUDE libiberty/demangle.h REQUIRED)
find_library(LEAKSCAN_LIBDW dw REQUIRED)
find_library(LEAKSCAN_LIBELF elf REQUIRED)
find_library(LEAKSCAN_LIBIBERTY iberty REQUIRED)
find_library(LEAKSCAN_LIBZ z REQUIRED)

target_sources(leakscan_cli PRIVATE debug_info.c demangle.c elf_file.c find_files.c)
target_include_directories(leakscan_cli SYSTEM PRIVATE
    ${LEAKSCAN_LIBDW_INCLUDE} ${LEAKSCAN_LIBIBERTY_INCLUDE})
target_link_libraries(leakscan_cli PRIVATE
    ${LEAKSCAN_LIBDW} ${LEAKSCAN_LIBELF} ${LEAKSCAN_LIBIBERTY} ${LEAKSCAN_LIBZ})
