/* One traced process: hands its threads' news and its runtime's calls to the pursuits. */
#include <signal.h>

#include "command/base/must.h"
#include "command/explain/follow/linux/pursuit.h"

enum { DESCRIPTOR_SIZE = 4096 };

/* NOLINTBEGIN(bugprone-macro-parentheses): `pursuit` is a name being declared. */
#define FOR_EACH_PURSUIT(pursuit, process)                                       \
    for (size_t index = 0; index < (process)->follow->book->case_count; index++) \
        for (struct ls_pursuit *pursuit = (process)->pursuits[index]; pursuit; pursuit = NULL)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Others may be using some of the processor's. */
static bool can_watch(struct ls_followed *process)
{
    struct ls_watch watches[LS_WATCHES];
    struct ls_traced_thread *thread = *process->tracee.threads.items;
    for (size_t at = 0; at < LS_WATCHES; at++)
        watches[at] = (struct ls_watch){process->desk.self + at * LS_WORD, LS_WATCH_WRITE};
    return ls_thread_arm(thread, watches);
}

/* A process in another namespace has given an id that is not its own here. */
struct ls_followed *ls_followed_attach(struct ls_follow *follow, struct ls_tracer *tracer, int pid,
                                       uintptr_t desk)
{
    struct ls_followed *process = LS_MUST_NEW(follow->arena, struct ls_followed, 1);
    process->follow = follow;
    process->tracee.pid = pid;
    process->remote = (struct ls_remote){.tracee = &process->tracee, .arena = follow->arena};
    ls_remote_read(&process->remote, desk, &process->desk, sizeof process->desk);
    ls_error error = process->desk.self == desk && process->desk.pid == pid &&
                             process->desk.tracer == follow->book->tracer
                         ? ls_tracee_attach(&process->tracee, tracer, pid)
                         : "the program's memory cannot be read from outside";
    if (error) {
        follow->obstacle = error;
        return NULL;
    }
    process->has_watchpoints = can_watch(process);
    process->desk.is_traced = true;
    LS_WRITE_DESK(process, is_traced);
    ls_remote_refresh(&process->remote);
    return process;
}

static struct ls_pursuit *pursuit_of(struct ls_followed *process, uint32_t case_index)
{
    struct ls_follow *follow = process->follow;
    struct ls_pursuit *pursuit = process->pursuits[case_index];
    if (pursuit)
        return pursuit;
    pursuit = process->pursuits[case_index] = LS_MUST_NEW(follow->arena, struct ls_pursuit, 1);
    pursuit->process = process;
    pursuit->quest = &follow->quests[case_index];
    pursuit->finding = LS_MUST_NEW(follow->arena, struct ls_finding, 1);
    pursuit->finding->pid = process->tracee.pid;
    pursuit->finding->case_index = case_index;
    LS_MUST_PUSH(follow->arena, &follow->findings, pursuit->finding);
    return pursuit;
}

static void learn_members(struct ls_pursuit *pursuit)
{
    struct ls_followed *process = pursuit->process;
    const struct ls_wanted_case *wanted =
        &process->follow->book->cases[pursuit->finding->case_index];
    ls_ranges *members = &pursuit->members;
    members->count = 0;
    if (!LS_RESERVE(process->follow->arena, members, wanted->members))
        ls_out_of_memory();
    members->count = wanted->members;
    size_t size = members->count * sizeof *members->items;
    ls_remote_read(&process->remote, (uintptr_t)(process->desk.members + wanted->first_member),
                   members->items, size);
    pursuit->block = *members->items;
    LS_SORT(members, ls_compare_first_word, NULL);
    ls_remote_write(&process->remote,
                    (uintptr_t)(process->desk.sorted_members + wanted->first_member),
                    members->items, size);
}

static void learn_allocator(struct ls_followed *process, const struct ls_desk_call *birth)
{
    struct ls_arena *arena = process->follow->arena;
    ls_ranges *memory = &process->allocator_memory;
    memory->count = 0;
    for (size_t at = 0; at < birth->allocator_mapping_count; at++) {
        struct ls_range range = {0};
        ls_remote_read(&process->remote, (uintptr_t)(birth->allocator_mappings + at), &range,
                       sizeof range);
        ls_ranges_add(memory, arena, range);
    }
    const struct ls_remote_module *module =
        ls_remote_module_at(&process->remote, birth->allocator_code);
    if (module)
        ls_ranges_add(memory, arena, module->span);
    ls_ranges_sort(memory);
}

static bool has_room_for_trail(const struct ls_followed *process)
{
    return ls_watches_reserved(process) + LS_TRAIL_WATCHES <= LS_WATCHES;
}

static void take_on_trail(struct ls_pursuit *pursuit, struct ls_traced_thread *thread,
                          const struct ls_desk_call *call)
{
    if (!pursuit->quest->tasks.trail || !has_room_for_trail(pursuit->process))
        return;
    pursuit->finding->done.trail = true;
    learn_members(pursuit);
    learn_allocator(pursuit->process, call);
    ls_trail_begin(pursuit, thread, call);
}

/* Beside a trail, one watchpoint is left for what makes that exact. */
static void take_on_counts(struct ls_pursuit *pursuit, const struct ls_desk_call *birth)
{
    struct ls_followed *process = pursuit->process;
    const struct ls_specimen *specimen = pursuit->quest->specimen;
    bool awaits_trail = pursuit->quest->tasks.trail && !birth->is_complete;
    unsigned room = LS_WATCHES - (awaits_trail ? LS_TRAIL_WATCHES : 0) -
                    (awaits_trail || process->trails[0] || process->trails[1]);
    for (unsigned word = 0; word < specimen->count_words; word++) {
        struct ls_count_word place = specimen->words[word];
        bool is_watched_anyway = pursuit->finding->done.trail && !place.member && !place.offset;
        bool is_possible = process->has_watchpoints &&
                           ls_range_has(birth->block, birth->block.start + place.offset);
        if (!(pursuit->quest->tasks.words >> word & 1) || place.member != birth->member ||
            (is_possible && !is_watched_anyway && ls_watches_reserved(process) >= room))
            continue;
        pursuit->finding->done.words |= 1U << word;
        if (is_possible)
            ls_probe_begin(pursuit, word, birth);
    }
}

/* The next block of its stack may be followed instead, with what is left of the allowances. */
static void take_free(struct ls_pursuit *pursuit)
{
    struct ls_followed *process = pursuit->process;
    struct ls_finding *finding = pursuit->finding;
    process->desk.is_closed[finding->case_index] =
        ++pursuit->spent.rebirths >= LS_MOST_REBIRTHS || finding->sighting.gap;
    LS_WRITE_DESK(process, is_closed);
    ls_trail_give_up(pursuit, NULL);
    memset(pursuit->probes, 0, sizeof pursuit->probes);
    *finding = (struct ls_finding){
        .pid = finding->pid, .case_index = finding->case_index, .was_freed = true};
}

/* Gives false if the process is about to make its last check. */
static bool take_call(struct ls_followed *process, struct ls_traced_thread *thread,
                      const struct ls_desk_call *call)
{
    if (call->kind == LS_CALL_BORN) {
        struct ls_pursuit *pursuit = pursuit_of(process, call->case_index);
        pursuit->finding->was_freed = false;
        if (call->is_complete)
            take_on_trail(pursuit, thread, call);
        take_on_counts(pursuit, call);
    } else if (call->kind == LS_CALL_FREED) {
        take_free(pursuit_of(process, call->case_index));
    } else if (call->kind == LS_CALL_CHECKPOINT) {
        process->desk.countdown = 0;
    }
    for (size_t at = 0; at < LS_MOST_TRAILS; at++) {
        struct ls_pursuit *pursuit = process->trails[at];
        if (!pursuit)
            continue;
        bool is_held_elsewhere =
            pursuit->state == LS_TRAIL_HELD && !ls_range_has(call->block, pursuit->slot.address);
        if (call->kind == LS_CALL_HOLDER_FREED && (call->trails >> at & 1) && !is_held_elsewhere)
            ls_holder_freed(pursuit, thread, call);
        else if (call->kind == LS_CALL_CHECKPOINT && pursuit->state == LS_TRAIL_AWAITING)
            ls_await_checkpoint(pursuit, thread);
    }
    return call->kind != LS_CALL_LEAVING;
}

static bool read_call(struct ls_followed *process, struct ls_traced_thread *thread,
                      struct ls_desk_call *call)
{
    if (thread->news != LS_NEWS_SIGNAL || thread->signal != SIGTRAP ||
        ls_remote_read(&process->remote, process->desk.self + offsetof(struct ls_desk, call), call,
                       sizeof *call) != sizeof *call ||
        call->thread != (uint64_t)thread->id)
        return false;
    thread->signal = 0;
    thread->news = LS_NEWS_NONE;
    call->hook[sizeof call->hook - 1] = '\0';
    return call->case_index < process->follow->book->case_count;
}

static void bury(struct ls_followed *process, const struct ls_traced_thread *thread)
{
    uintptr_t descriptor = thread->cpu.thread_pointer;
    ls_remote_refresh(&process->remote);
    const struct ls_mapping *stack = ls_remote_mapping(&process->remote, descriptor);
    if (!stack || !ls_range_has(stack->range, ls_thread_sp(thread)))
        return;
    ls_ranges_add(&process->dead_stacks, process->follow->arena,
                  (struct ls_range){stack->range.start,
                                    ls_min(stack->range.end, descriptor + DESCRIPTOR_SIZE)});
    ls_ranges_sort(&process->dead_stacks);
}

static bool take_thread_news(struct ls_followed *process, struct ls_traced_thread *thread)
{
    struct ls_desk_call call;
    if (read_call(process, thread, &call))
        return take_call(process, thread, &call);
    if (thread->news == LS_NEWS_ENDED && (process->trails[0] || process->trails[1]))
        bury(process, thread);
    FOR_EACH_PURSUIT(pursuit, process)
    ls_trail_take_news(pursuit, thread);
    thread->news = LS_NEWS_NONE;
    return true;
}

static void take_count_hits(struct ls_followed *process)
{
    FOR_EACH_PURSUIT(pursuit, process)
    for (size_t word = 0; word < LS_MOST_COUNT_WORDS; word++)
        if (ls_probe_was_hit(pursuit, &pursuit->probes[word]))
            ls_tracee_stop(&process->tracee);
    FOR_EACH_PURSUIT(pursuit, process)
    for (size_t word = 0; word < LS_MOST_COUNT_WORDS; word++)
        if (ls_probe_was_hit(pursuit, &pursuit->probes[word]))
            ls_probe_take_hits(pursuit, &pursuit->probes[word]);
}

static bool forget_ended_threads(struct ls_tracee *tracee)
{
    size_t kept = 0;
    bool any_lives = false;
    LS_FOR_EACH (thread, &tracee->threads) {
        any_lives |= (*thread)->state != LS_GONE;
        if ((*thread)->state != LS_GONE || (*thread)->news)
            tracee->threads.items[kept++] = *thread;
    }
    tracee->threads.count = kept;
    return any_lives;
}

/* Taking news may stop further threads, with news of their own for the next round. */
bool ls_followed_take_news(struct ls_followed *process)
{
    struct ls_tracee *tracee = &process->tracee;
    for (bool had_news = true; had_news || !ls_followed_resume(process);) {
        if (!forget_ended_threads(tracee))
            return false;
        take_count_hits(process);
        had_news = false;
        LS_FOR_EACH (thread, &tracee->threads)
            had_news |= (*thread)->is_due = (*thread)->news != LS_NEWS_NONE;
        for (size_t at = 0; at < tracee->threads.count; at++)
            if (tracee->threads.items[at]->is_due &&
                !take_thread_news(process, tracee->threads.items[at]))
                return false;
    }
    return true;
}

void ls_followed_release(struct ls_followed *process)
{
    struct ls_desk_call call;
    ls_tracee_stop(&process->tracee);
    LS_FOR_EACH (thread, &process->tracee.threads)
        read_call(process, *thread, &call);
    FOR_EACH_PURSUIT(pursuit, process)
    {
        ls_trail_finish(pursuit);
        ls_probes_finish(pursuit);
    }
    process->desk.is_traced = false;
    if (forget_ended_threads(&process->tracee))
        LS_WRITE_DESK(process, is_traced);
    ls_tracee_detach(&process->tracee);
    ls_close_debug_infos(process);
    ls_arena_release(&process->remote.mapping_arena);
}
