#include "runtime/record/clearing.h"

#include "hook_support.h"
#include "runtime/host/runtime.h"
#include "scanner/os/mappings.h"
#include "scanner/table/update.h"

enum {
    /* An allocator writes its next header just past a block. */
    TRAILER = 64,
    /* Below this, clearing is cheaper than asking which pages are in memory. */
    WORTH_ASKING = 128 << 10,
    /* Noting the pages of a longer block would cost memory even if the program touches none. */
    LONGEST_NOTED = 64 << 20,
};

/* Encloses all longer blocks that there have been. Every page in it counts as used. */
static _Atomic uintptr_t unnoted_start = UINTPTR_MAX, unnoted_end;

static void leave_unnoted(uintptr_t start, uintptr_t end)
{
    for (uintptr_t old = unnoted_start; start < old;)
        atomic_compare_exchange_weak(&unnoted_start, &old, start);
    for (uintptr_t old = unnoted_end; end > old;)
        atomic_compare_exchange_weak(&unnoted_end, &old, end);
}

static void clear(void *context, struct ls_range range)
{
    (void)context;
    memset((void *)range.start, 0, range.end - range.start);
}

static void clear_used(struct ls_range range)
{
    if (range.start < range.end &&
        (range.end - range.start < WORTH_ASKING || !ls_pages_in_memory(range, clear, NULL)))
        clear(NULL, range);
}

void ls_clear_long_block(void *block, size_t from, size_t usable, bool is_zero)
{
    uintptr_t end = (uintptr_t)block + usable;
    uintptr_t start = is_zero ? end : (uintptr_t)block + from;
    if (ls_has_own_mapping(block))
        return;
    if (usable > LONGEST_NOTED) {
        leave_unnoted((uintptr_t)block, end + TRAILER);
        clear_used((struct ls_range){start, end});
        return;
    }
    bool all_used = (uintptr_t)block < unnoted_end && end > unnoted_start;

    /* The first page holds the allocator's links, so it counts as used. */
    uintptr_t page = ls_align_down((uintptr_t)block, LS_TABLE_PAGE);
    uintptr_t run = page;
    for (struct ls_region *region = NULL; page < end + TRAILER; page += LS_TABLE_PAGE) {
        if (!region || page % LS_REGION_SIZE == 0)
            region = ls_table_region(&ls_runtime.table, page, true);
        if (!region || ls_region_use_page(region, page) || all_used || page <= (uintptr_t)block)
            continue;
        clear_used((struct ls_range){ls_max(run, start), ls_min(page, end)});
        run = page + LS_TABLE_PAGE;
    }
    clear_used((struct ls_range){ls_max(run, start), end});
}
