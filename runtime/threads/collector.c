#include "runtime/threads/collector.h"

#include "runtime/stacks/side_stack.h"
#include "runtime/stacks/store.h"
#include "scanner/base/assertion.h"
#include "scanner/base/memory.h"
#include "scanner/base/system.h"
#include "scanner/libc/threads.h"

enum {
    FIRST_LIMIT = 1 << 18,
    /* Reading this many blocks costs about as much as adding a stack. */
    BLOCKS_PER_STACK = 8,
    /* What is waited for may be under a signal handler that waits for us. */
    PATIENCE = 200,
    PAUSE_US = 100,
    RECHECK_MS = 100,
};

static _Atomic uint32_t is_collecting, collections, limit = FIRST_LIMIT;

void ls_begin_adding_stack(struct ls_thread *thread)
{
    for (;;) {
        thread->adding_stacks++;
        if (LS_LIKELY(!is_collecting) || ls_locks_are_inherited())
            return;
        thread->adding_stacks--;
        ls_wait_while(&is_collecting, true, RECHECK_MS);
    }
}

void ls_end_adding_stack(struct ls_thread *thread)
{
    uint32_t nested = atomic_load_explicit(&thread->adding_stacks, memory_order_relaxed);
    atomic_store_explicit(&thread->adding_stacks, nested - 1, memory_order_release);
}

struct marking {
    uint64_t *marks;
    size_t blocks;
    unsigned waits;
};

static bool wait_a_little(struct marking *marking)
{
    ls_system_sleep_us(PAUSE_US);
    return ++marking->waits < PATIENCE;
}

static bool await_adders(struct marking *marking)
{
    for (const struct ls_thread *thread = ls_first_thread(); thread; thread = thread->next)
        while (thread->adding_stacks)
            if (!wait_a_little(marking))
                return false;
    return true;
}

static bool mark_cell(struct marking *marking, struct ls_table_writer *writer, struct ls_cell *cell)
{
    while (atomic_fetch_or(&cell->state, LS_LOCKED) & LS_LOCKED)
        if (!wait_a_little(marking))
            return false;
    writer->held = cell;
    uint64_t state = cell->state;
    for (uint64_t rest = cell->live; rest; rest &= rest - 1, marking->blocks++)
        ls_stack_mark(marking->marks, (uint32_t)*ls_cell_entry(state, rest & -rest));
    ls_unlock(&cell->state);
    writer->held = NULL;
    return true;
}

/* It gives way to a check, which waits for every thread to leave its hook. */
static bool mark_blocks(struct marking *marking, struct ls_table_writer *writer)
{
    const struct ls_table *table = &ls_runtime.table;
    for (struct ls_region *region = NULL; (region = ls_table_next_region(table, region));) {
        for (size_t at = 0; at < (size_t)LS_REGION_SIZE >> ls_cell_shift(table); at++)
            if (region->cells[at].live && !mark_cell(marking, writer, &region->cells[at]))
                return false;
        if (ls_runtime.gate)
            return false;
    }
    return true;
}

static void mark_threads(uint64_t *marks)
{
    for (const struct ls_thread *thread = ls_first_thread(); thread; thread = thread->next) {
        ls_stack_mark(marks, thread->last_stack);
        for (const struct ls_memo_entry *entry = NULL;
             (entry = ls_memo_next(&thread->memo, entry));)
            ls_stack_mark(marks, entry->stack);
    }
}

/* Returns how many stacks there may be before the next try. */
static size_t mark_and_sweep(struct ls_thread *thread)
{
    struct marking marking = {0};
    size_t next_limit = limit + limit / 16;
    if (!await_adders(&marking))
        return next_limit;
    size_t size = (ls_stack_id_limit() / 64 + 1) * sizeof *marking.marks;
    if (!(marking.marks = ls_memory_map(size)))
        return next_limit;
    mark_threads(marking.marks);
    if (mark_blocks(&marking, &thread->writer)) {
        collections++;
        next_limit = 2UL * ls_stacks_sweep(marking.marks) + marking.blocks / BLOCKS_PER_STACK;
        LS_VERIFY(ls_stacks_verify());
    }
    ls_memory_unmap(marking.marks, size);
    return next_limit;
}

static void collect(void *thread)
{
    if (atomic_exchange(&is_collecting, true))
        return;
    if (ls_stacks_are_full())
        limit = (uint32_t)ls_min(ls_max(mark_and_sweep(thread), FIRST_LIMIT), INT32_MAX);
    is_collecting = false;
    ls_wake_all(&is_collecting);
}

/* A profile has figures for every stack that there has been. */
void ls_collect_stacks_if_due(struct ls_thread *thread)
{
    if (LS_UNLIKELY(ls_stack_id_limit() > limit && ls_stacks_are_full() && !ls_runtime.profile) &&
        !is_collecting)
        ls_on_side_stack(collect, thread);
}

uint32_t ls_stack_collections(void)
{
    return collections;
}

void ls_collector_after_fork(void)
{
    is_collecting = false;
}
