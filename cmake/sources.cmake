# A target's sources are the C files below its folder, less those of other platforms. A platform's
# file says so in its path, as linux/world.c, cpu/x86_64/cpu.c and filter_x86_64.c do.
set(LEAKSCAN_OTHER_PLATFORMS linux darwin glibc x86_64 aarch64)
list(REMOVE_ITEM LEAKSCAN_OTHER_PLATFORMS ${LEAKSCAN_OS} ${LEAKSCAN_LIBC} ${LEAKSCAN_CPU})
list(JOIN LEAKSCAN_OTHER_PLATFORMS "|" LEAKSCAN_OTHER_PLATFORMS)

function(leakscan_find_sources result pattern)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${pattern})
    list(FILTER files EXCLUDE REGEX "(^|[/_])(${LEAKSCAN_OTHER_PLATFORMS})[/_.]")
    set(${result} ${files} PARENT_SCOPE)
endfunction()
