#include <fcntl.h>

#include "runtime/profile/own_pages.h"
#include "scanner/base/linux/syscall.h"
#include "scanner/base/memory.h"
#include "scanner/base/system.h"
#include "scanner/os/linux/emulator.h"

#define ENTRY_PRESENT (1ULL << 63)

static int64_t resident_in(int page_map, struct ls_range range)
{
    uint64_t entries[1024];
    size_t page_size = ls_kernel_page_size();
    int64_t pages = 0;
    for (size_t page = range.start / page_size, end = ls_align_up(range.end, page_size) / page_size;
         page < end;) {
        long got = ls_syscall(SYS_pread64, page_map, entries,
                              ls_min(end - page, LS_COUNT_OF(entries)) * sizeof *entries,
                              page * sizeof *entries);
        if (got < (long)sizeof *entries)
            break;
        for (size_t i = 0; i < (size_t)got / sizeof *entries; i++, page++)
            pages += (entries[i] & ENTRY_PRESENT) != 0;
    }
    return pages * (int64_t)page_size;
}

/* By plain reading, which sandboxes allow. After setuid the file is not ours to open. */
int64_t ls_own_resident_bytes(struct ls_range variables)
{
    int page_map = ls_system_open("/proc/thread-self/pagemap", O_RDONLY, 0);
    if (page_map < 0)
        return (int64_t)ls_memory_handed_out();
    int64_t bytes = resident_in(page_map, variables);
    struct ls_range mapping;
    for (size_t cursor = 0; ls_memory_next_mapping(&cursor, &mapping);)
        bytes += resident_in(page_map, mapping);
    ls_system_close(page_map);
    return bytes;
}
