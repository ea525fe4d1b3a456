#include "runtime/record/clearing.h"

#include "hook_support.h"
#include "runtime/host/runtime.h"
#include "runtime/record/page_set.h"
#include "runtime/record/sampling.h"
#include "scanner/table/update.h"

enum {
    /* An allocator writes its next header just past a block. */
    TRAILER = 64,
    /* This much is always written: looking would cost more. */
    FIRST_STRETCH = 128 << 10,
    /* No page fault is over so soon. */
    QUICK_READ_NS = 200,
    DOUBT_EVERY = 16,
    BYTES_PER_WORD = 64 * LS_TABLE_PAGE,
    LONGEST_GUARD = 1 << 20,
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

/* Pages are never taken out again, since the allocator unmaps them unseen. */
static struct ls_page_set untouchable;

void ls_avoid_touching(struct ls_range pages)
{
    /* Where blocks go unrecorded, the table does not know all of the heap. */
    if ((ls_sampling.walks_heap && pages.end - pages.start <= LONGEST_GUARD) ||
        ls_table_region(&ls_runtime.table, pages.start, false) ||
        (pages.start < unnoted_end && pages.end > unnoted_start))
        ls_page_set_change(&untouchable, pages, true);
}

static void write_zeroes(uintptr_t start, uintptr_t end)
{
    if (start < end)
        memset((void *)start, 0, end - start);
}

/* Whether the block's last user got as far as this page. Sandboxes kill a process that asks which
 * pages are in memory, so for a page of zeroes the clock tells. Those may be our own zeroes, and so
 * are doubted now and then. A wrong guess only costs time. */
static bool seems_used(const volatile uint64_t *page)
{
    static atomic_uint pages_of_zeroes;
    uint64_t before = ls_quick_monotonic_ns();
    uint64_t bits = page[0];
    uint64_t took = ls_quick_monotonic_ns() - before;
    for (size_t i = 1; !bits && i < LS_TABLE_PAGE / sizeof *page; i++)
        bits = page[i];
    return bits || (took && took < QUICK_READ_NS && ++pages_of_zeroes % DOUBT_EVERY);
}

/* A buffer is mostly used from its start. Writing is the cheaper way to clear the used part, in
 * stretches that double. The rest is replaced, which costs nothing for pages that are absent. */
static void clear_used(struct ls_range range)
{
    struct ls_range pages = {ls_align_up(range.start, ls_page_size()),
                             ls_align_down(range.end, ls_page_size())};
    if (pages.start >= pages.end) {
        write_zeroes(range.start, range.end);
        return;
    }
    bool may_touch = !ls_page_set_meets(&untouchable, pages);
    uintptr_t written = pages.start + (may_touch ? FIRST_STRETCH : 0);
    while (may_touch && written < pages.end && seems_used((const uint64_t *)written))
        written += written - pages.start;
    if (written >= pages.end ||
        (!ls_replace_with_zero_pages((struct ls_range){written, pages.end}) && may_touch))
        written = pages.end;
    write_zeroes(range.start, written);
    write_zeroes(pages.end, range.end);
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
        if (region && page % BYTES_PER_WORD == 0 &&
            ls_region_used_pages(region, page) == UINT64_MAX) {
            page += BYTES_PER_WORD - LS_TABLE_PAGE;
            continue;
        }
        if (!region || ls_region_use_page(region, page) || all_used || page <= (uintptr_t)block)
            continue;
        clear_used((struct ls_range){ls_max(run, start), ls_min(page, end)});
        run = page + LS_TABLE_PAGE;
    }
    clear_used((struct ls_range){ls_max(run, start), end});
}
