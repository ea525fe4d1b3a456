/* The allocator's memory: its blocks, and what lies between them. */
#include "scanner/base/sort.h"
#include "scanner/libc/allocator.h"
#include "scanner/resident/resident.h"

enum {
    /* glibc's header, and its smallest chunk. Anything less between two blocks is overhead. */
    HEADER_SIZE = sizeof(size_t),
    SMALLEST_HOLE = 32,
    /* What malloc_trim() leaves at the start of a free chunk, for its links. */
    LINKS_SIZE = 48,
    /* Other allocators keep blocks of a size together. Only within such a slab do they pin. */
    LARGEST_SLAB = 64 << 10,
};

/* The first four kinds of row, of one stack. */
typedef struct ls_account *stack_accounts[LS_RESIDENT_OVERHEAD + 1];

struct sweep {
    struct ls_ledger *ledger;
    const struct ls_root_set *roots;
    const ls_ranges *taken;
    stack_accounts *by_stack;
    bool *is_resource; /* By stack: its blocks are mappings or threads, and are charged as such. */
    bool is_glibc;
    uintptr_t reached;
    struct ls_block below, above; /* Around the gap at hand; zeroed where there is none. */
};

LS_INLINE struct ls_account *account_of(struct sweep *sweep, enum ls_resident_kind kind,
                                        uint32_t stack)
{
    struct ls_account **account = &sweep->by_stack[stack][kind];
    if (LS_UNLIKELY(!*account))
        *account = ls_ledger_account(sweep->ledger, kind, stack, "");
    return *account;
}

LS_INLINE void charge(struct sweep *sweep, struct ls_account *account, uintptr_t start,
                      uintptr_t end)
{
    ls_ledger_weigh(sweep->ledger, (struct ls_range){start, end}, &account->weight);
}

static void add_trimmable(struct sweep *sweep, struct ls_account *account, struct ls_range chunk)
{
    size_t page = sweep->roots->subject->page_size;
    struct ls_weight pages = {0};
    ls_ledger_weigh(sweep->ledger,
                    (struct ls_range){ls_align_up(chunk.start + LINKS_SIZE, page),
                                      ls_align_down(chunk.end, page)},
                    &pages);
    account->trimmable += pages.resident;
}

/* Of a hole's two neighbours, the smaller is the survivor that a reader would look for. */
static const struct ls_block *pin_of(const struct sweep *sweep, struct ls_range hole)
{
    const struct ls_block *below = &sweep->below, *above = &sweep->above;
    bool has_below = below->address + below->usable == hole.start;
    if (!sweep->is_glibc && hole.end - hole.start > LARGEST_SLAB)
        return NULL;
    if (hole.end != above->address)
        return NULL;
    return has_below && below->size < above->size ? below : above;
}

/* A hole lies within one mapping. */
static void charge_hole(struct sweep *sweep, struct ls_range hole, const struct ls_mapping *mapping)
{
    const struct ls_block *pin = pin_of(sweep, hole);
    if (sweep->is_glibc && hole.end == sweep->above.address) {
        hole.end -= ls_min(HEADER_SIZE, hole.end - hole.start);
        charge(sweep, account_of(sweep, LS_RESIDENT_OVERHEAD, sweep->above.stack), hole.end,
               sweep->above.address);
    }
    struct ls_account *account =
        pin ? account_of(sweep, LS_RESIDENT_FREE, pin->stack)
            : ls_ledger_account(sweep->ledger, LS_RESIDENT_FREE, LS_NONE,
                                sweep->is_glibc
                                    ? "above the last block of a heap"
                                    : "kept by the allocator for reuse, or its records");
    account->count++;
    charge(sweep, account, hole.start, hole.end);
    if (sweep->is_glibc && pin)
        add_trimmable(sweep, account, hole);
    else if (sweep->is_glibc && mapping)
        add_trimmable(
            sweep, account,
            ls_system_allocator_trims(hole, mapping, ls_subject_space(sweep->roots->subject)));
}

static void charge_holes(void *context, struct ls_range range)
{
    struct sweep *sweep = context;
    const ls_mappings *mappings = &sweep->roots->subject->mappings;
    for (size_t next = LS_COUNT_UP_TO(mappings, range.start); range.start < range.end; next++) {
        uintptr_t end = next < mappings->count
                            ? ls_min(mappings->items[next].range.start, range.end)
                            : range.end;
        charge_hole(sweep, (struct ls_range){range.start, end},
                    next ? &mappings->items[next - 1] : NULL);
        range.start = end;
    }
}

static void charge_free(void *context, struct ls_range range)
{
    ls_ranges_outside(((struct sweep *)context)->taken, range, charge_holes, context);
}

static void charge_block(void *context, struct ls_place place, const struct ls_block *block)
{
    struct sweep *sweep = context;
    if (sweep->is_resource[block->stack])
        return;
    struct ls_account *overhead = account_of(sweep, LS_RESIDENT_OVERHEAD, block->stack);
    uintptr_t start = ls_max(block->address, sweep->reached);
    sweep->above = *block;
    sweep->above.usable = ls_max(block->usable, block->size);
    if (start - sweep->reached < SMALLEST_HOLE && sweep->is_glibc &&
        !sweep->roots->subject->pool_objects.count)
        charge(sweep, overhead, sweep->reached, start);
    else
        ls_ranges_inside(&sweep->roots->heaps, (struct ls_range){sweep->reached, start},
                         charge_free, sweep);

    bool is_marked = place.region->marks[place.cell] & place.bit;
    struct ls_account *own =
        account_of(sweep, is_marked ? LS_RESIDENT_LIVE : LS_RESIDENT_LEAKED, block->stack);
    uintptr_t asked_end = ls_max(start, block->address + block->size);
    sweep->reached = ls_max(start, block->address + sweep->above.usable);
    sweep->below = sweep->above;
    own->count++;
    overhead->count++;
    charge(sweep, own, start, asked_end);
    charge(sweep, overhead, asked_end, sweep->reached);
}

void ls_account_for_heaps(struct ls_ledger *ledger, const struct ls_root_set *roots,
                          const ls_ranges *taken)
{
    struct sweep sweep = {
        .ledger = ledger,
        .roots = roots,
        .taken = taken,
        .is_glibc = roots->subject->is_foreign ? roots->knows_system_allocator
                                               : roots->subject->uses_system_allocator,
        .is_resource = LS_NEW(ledger->arena, bool, roots->subject->blocks.stack_limit),
        .by_stack = LS_NEW(ledger->arena, stack_accounts, roots->subject->blocks.stack_limit)};
    if (ledger->arena->failed)
        return;
    LS_FOR_EACH (mapping, &roots->subject->mappers)
        sweep.is_resource[mapping->stack] = mapping->stack;
    LS_FOR_EACH (thread, &roots->subject->thread_starts)
        sweep.is_resource[thread->stack] = thread->stack;
    ls_heap_each_block(&roots->heap, false, charge_block, &sweep);
    sweep.above = (struct ls_block){0};
    ls_ranges_inside(&roots->heaps, (struct ls_range){sweep.reached, UINTPTR_MAX}, charge_free,
                     &sweep);
}
