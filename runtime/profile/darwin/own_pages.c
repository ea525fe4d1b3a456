#include "runtime/profile/own_pages.h"
#include "scanner/base/memory.h"
#include "scanner/pages/mappings.h"

static void count_bytes(void *context, struct ls_range range)
{
    *(int64_t *)context += (int64_t)(range.end - range.start);
}

int64_t ls_own_resident_bytes(struct ls_range variables)
{
    int64_t bytes = 0;
    ls_pages_in_memory(variables, count_bytes, &bytes);
    struct ls_range mapping;
    for (size_t cursor = 0; ls_memory_next_mapping(&cursor, &mapping);)
        ls_pages_in_memory(mapping, count_bytes, &bytes);
    return bytes;
}
