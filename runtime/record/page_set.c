#include "runtime/record/page_set.h"

#include "scanner/base/memory.h"

enum { PAGE = 4096, GROUP_PAGES = 1 << 18 };

struct ls_page_group {
    struct ls_page_group *next;
    uintptr_t first_page;
    _Atomic uint64_t bits[GROUP_PAGES / 64];
};

static struct ls_page_group *group_for(struct ls_page_set *set, uintptr_t first_page, bool create)
{
    struct ls_page_group *head = set->groups;
    struct ls_page_group *fresh = NULL;
    do {
        for (struct ls_page_group *group = head; group; group = group->next)
            if (group->first_page == first_page)
                return group;
        if (!create || (!fresh && !(fresh = ls_memory_permanent(sizeof *fresh))))
            return NULL;
        fresh->first_page = first_page;
        fresh->next = head;
    } while (!atomic_compare_exchange_strong(&set->groups, &head, fresh));
    return fresh;
}

void ls_page_set_change(struct ls_page_set *set, struct ls_range range, bool present)
{
    uintptr_t end = ls_align_up(range.end, PAGE) / PAGE;
    for (uintptr_t page = range.start / PAGE; page < end;) {
        uintptr_t first = ls_align_down(page, GROUP_PAGES);
        uintptr_t stop = ls_min(end, first + GROUP_PAGES);
        struct ls_page_group *group = group_for(set, first, present);
        for (; group && page < stop; page = ls_align_down(page, 64) + 64) {
            uint64_t mask = ~0ULL << page % 64;
            if (stop < ls_align_down(page, 64) + 64)
                mask &= (1ULL << stop % 64) - 1;
            _Atomic uint64_t *bits = &group->bits[(page - first) / 64];
            if (present)
                *bits |= mask;
            else if (*bits & mask)
                *bits &= ~mask;
        }
        page = stop;
    }
}

bool ls_page_set_meets(struct ls_page_set *set, struct ls_range range)
{
    const struct ls_page_group *group = NULL;
    for (uintptr_t page = range.start / PAGE; set->groups && page * PAGE < range.end; page++) {
        if (page == range.start / PAGE || page % GROUP_PAGES == 0)
            group = group_for(set, ls_align_down(page, GROUP_PAGES), false);
        if (group && group->bits[page % GROUP_PAGES / 64] >> page % 64 & 1)
            return true;
    }
    return false;
}

void ls_page_set_list(const struct ls_page_set *set, ls_ranges *list, struct ls_arena *arena)
{
    for (const struct ls_page_group *group = set->groups; group; group = group->next) {
        for (size_t word = 0; word < LS_COUNT_OF(group->bits); word++) {
            uintptr_t base = (group->first_page + word * 64) * PAGE;
            for (uint64_t bits = group->bits[word]; bits; bits &= bits + (bits & -bits)) {
                uint64_t beyond = ~bits & (bits + (bits & -bits));
                uintptr_t last = beyond ? (uintptr_t)__builtin_ctzll(beyond) : 64;
                ls_ranges_add(list, arena,
                              (struct ls_range){base + (uintptr_t)__builtin_ctzll(bits) * PAGE,
                                                base + last * PAGE});
            }
        }
    }
    ls_ranges_sort(list);
}
