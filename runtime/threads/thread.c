/* A record is not given back when its thread ends, for the C library calls free() even after the
 * last destructor. New threads look for the records of ended ones instead. */
#include "runtime/threads/thread.h"

#include "hook_support.h"
#include "runtime/threads/capture.h"
#include "runtime/threads/collector.h"
#include "scanner/base/memory.h"
#include "scanner/libc/threads.h"
#include "scanner/pages/mappings.h"
#include "scanner/table/update.h"

enum { GATE_RECHECK_MS = 100 };

/* For a thread whose id is not its own, as in a child of vfork. */
#define NEVER_ENDS UINT64_MAX

static struct ls_thread *_Atomic first;
static atomic_size_t record_count, worth_sweeping_at;

struct ls_thread *ls_first_thread(void)
{
    return first;
}

void ls_undo_resize(struct ls_thread *thread, const struct ls_resizing *resize, uint32_t stack)
{
    struct ls_block block = resize->block;
    block.flags &= ~LS_BLOCK_LARGE;
    block.usable = ls_max(block.size, block.usable);
    ls_begin_adding_stack(thread);
    if (resize->collections != ls_stack_collections())
        block.stack = stack;
    thread->last_stack = block.stack;
    ls_end_adding_stack(thread);
    if (!ls_table_add(&ls_runtime.table, &thread->writer, block, false))
        ls_lose_record(LS_LOST_TO_MEMORY);
}

static void drop_all(struct ls_thread *thread)
{
    if (thread->phase == LS_IN_RECORDS) {
        ls_table_writer_recover(&thread->writer);
        ls_memo_forget(&thread->memo);
        if (thread->held_account)
            ls_unlock(thread->held_account);
        if (thread->held_lock)
            ls_unlock(thread->held_lock);
        thread->held_lock = thread->held_account = NULL;
    }
    thread->adding_stacks = 0;
    thread->in_library = false;
    thread->resizing = 0;
    thread->phase = LS_OUTSIDE;
}

void ls_thread_recover(struct ls_thread *thread)
{
    /* Of a call that was left in the records, nobody knows whether it had moved the block. */
    bool is_unknown = thread->resizing > (thread->phase == LS_IN_ALLOCATOR);
    bool was_resizing = thread->resizing && thread->resize.block.address;
    drop_all(thread);
    if (is_unknown)
        ls_lose_record("a signal handler left realloc half done");
    if (is_unknown || !was_resizing)
        return;
    thread->phase = LS_IN_RECORDS;
    ls_undo_resize(thread, &thread->resize, 0);
    thread->phase = LS_OUTSIDE;
}

static bool has_ended(const struct ls_thread *thread)
{
    uint64_t id = thread->id;
    return id && id != NEVER_ENDS && ls_thread_has_ended(id);
}

/* Sweeping again only when the records have doubled keeps the cost per thread constant. */
static void sweep(void)
{
    size_t alive = 0;
    for (struct ls_thread *thread = first; thread; thread = thread->next) {
        uint64_t id = thread->id;
        if (!has_ended(thread) || !atomic_compare_exchange_strong(&thread->id, &id, 0))
            alive++;
    }
    worth_sweeping_at = 2 * alive;
}

static struct ls_thread *take_vacant(uint64_t id)
{
    for (struct ls_thread *thread = first; thread; thread = thread->next) {
        uint64_t vacant = 0;
        if (!thread->id && atomic_compare_exchange_strong(&thread->id, &vacant, id)) {
            drop_all(thread);
            return thread;
        }
    }
    return NULL;
}

static struct ls_thread *make(uint64_t id)
{
    struct ls_thread *thread = ls_memory_permanent(sizeof *thread + ls_capture_scratch_size());
    if (!thread)
        return NULL;
    thread->scratch = (uintptr_t *)(thread + 1);
    thread->id = id;
    thread->next = first;
    while (!atomic_compare_exchange_weak(&first, &thread->next, thread))
        continue;
    record_count++;
    return thread;
}

struct ls_thread *ls_thread_claim(void)
{
    struct ls_thread *thread = ls_current_thread();
    if (thread)
        return thread;
    bool ids_are_ours = !ls_locks_are_inherited();
    uint64_t id = ids_are_ours ? ls_thread_id() : NEVER_ENDS;
    thread = take_vacant(id);
    if (!thread && ids_are_ours && record_count >= worth_sweeping_at) {
        sweep();
        thread = take_vacant(id);
    }
    if (!thread && !(thread = make(id))) {
        ls_lose_record(LS_LOST_TO_MEMORY);
        return NULL;
    }
    thread->block_flags = 0;
    thread->disabled = 0;
    thread->stack_has_guards = false;
    thread->signal_stack = thread->last_allocation = thread->last_frame = 0;
    thread->stack = ls_own_stack();
    thread->argument = ls_own_argument() ? *ls_own_argument() : 0;
    ls_set_current_thread(thread);
    return thread;
}

void ls_gate_close(void)
{
    ls_runtime.gate = 1;
}

void ls_gate_open(void)
{
    if (atomic_exchange(&ls_runtime.gate, 0))
        ls_wake_all(&ls_runtime.gate);
}

void ls_gate_wait(void)
{
    while (ls_runtime.gate && !ls_locks_are_inherited())
        ls_wait_while(&ls_runtime.gate, 1, GATE_RECHECK_MS);
}

bool ls_threads_in_hooks(const struct ls_thread *self)
{
    for (const struct ls_thread *thread = first; thread; thread = thread->next)
        if (thread != self && thread->id && (thread->phase || thread->deferred))
            return true;
    return false;
}

static bool has_left_realloc(const struct ls_thread *thread)
{
    const uintptr_t *slot = &thread->resize.frame[1];
    return thread->resizing && thread->phase == LS_IN_ALLOCATOR &&
           (!ls_is_readable((uintptr_t)slot) || *slot != thread->resize.return_address);
}

bool ls_records_are_behind(void)
{
    /* A stopped thread that is in the records may hold what a recovery needs. */
    bool may_write = true;
    for (const struct ls_thread *thread = first; thread; thread = thread->next)
        may_write &= thread->phase != LS_IN_RECORDS;
    for (struct ls_thread *thread = first; may_write && thread; thread = thread->next)
        if (thread->id && has_left_realloc(thread))
            ls_thread_recover(thread);

    for (const struct ls_thread *thread = first; thread; thread = thread->next)
        if (thread->id && (thread->resizing || thread->deferred))
            return true;
    return false;
}

void ls_threads_after_fork(void)
{
    ls_runtime.gate = 0;
    ls_collector_after_fork();
    struct ls_thread *self = ls_current_thread();
    for (struct ls_thread *thread = first; thread; thread = thread->next) {
        if (thread != self && thread->id) {
            drop_all(thread);
            thread->id = 0;
        }
    }
    if (self)
        self->id = ls_thread_id();
}
