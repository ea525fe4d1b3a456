/* Watches the words that may be reference counts. A count moves by one, both ways, and does not
 * come back to 0 while its block lives. Each word has two halves that may be one. */
#include "command/base/must.h"
#include "command/explain/follow/linux/pursuit.h"

enum {
    HALVES = 2,
    MOST_HITS = 200000,
    MOST_HITS_BEFORE_A_LOWERING = 10000,
    MOST_CHANGERS = 4096,
    LARGEST_FIRST_VALUE = 4,
    MOST_RACERS = 256,
};

void ls_probe_begin(struct ls_pursuit *pursuit, unsigned word, const struct ls_desk_call *birth)
{
    struct ls_count_word place = pursuit->quest->specimen->words[word];
    struct ls_count_probe *probe = &pursuit->probes[word];
    uint32_t values[HALVES] = {0};
    *probe =
        (struct ls_count_probe){.address = birth->block.start + place.offset,
                                .member = place.member,
                                .holder = {.kind = LS_HELD_IN_BLOCK, .spot.offset = place.offset}};
    ls_remote_read(&pursuit->process->remote, probe->address, values, sizeof values);
    for (size_t half = 0; half < HALVES; half++)
        probe->halves[half].value = values[half];
    if (place.member)
        ls_read_site(pursuit->process, birth->site, &probe->holder.allocation);
}

bool ls_probe_was_hit(const struct ls_pursuit *pursuit, const struct ls_count_probe *probe)
{
    LS_FOR_EACH (thread, &pursuit->process->tracee.threads)
        if (probe->address && ls_thread_has_hit(*thread, probe->address))
            return true;
    return false;
}

/* LS_NONE for a hit that cannot have changed the word. */
static uint32_t changer_of(struct ls_pursuit *pursuit, struct ls_count_probe *probe,
                           const struct ls_traced_thread *thread)
{
    struct ls_remote *remote = &pursuit->process->remote;
    struct ls_arena *arena = pursuit->process->follow->arena;
    uint8_t code[LS_CODE_BEFORE] = {0};
    ls_remote_read(remote, thread->cpu.registers.pc - sizeof code, code, sizeof code);
    if (ls_swap_has_failed(&thread->cpu, code))
        return LS_NONE;
    struct ls_live_frames frames;
    uint64_t key = 0;
    ls_frames_read_at_hit(&frames, remote, thread);
    for (uint32_t at = 0; at < frames.depth; at++)
        key = ls_hash_word(key ^ frames.at[at].code);
    uint32_t index = ls_must_intern(&probe->by_stack, arena, key, probe->changers.count);
    if (index == probe->changers.count) {
        struct ls_seen_stack *stack = LS_MUST_NEW(arena, struct ls_seen_stack, 1);
        ls_frames_keep(stack, remote, &frames, 0);
        LS_MUST_PUSH(arena, &probe->changers, (struct ls_changer){.stack = stack});
    }
    return index;
}

/* Until it is first lowered, a word may still be given its first value. */
static void take_jump(struct ls_count_probe *probe, size_t half, struct ls_changer *changer,
                      uint32_t value)
{
    probe->halves[half].is_ruled_out |= probe->halves[half].was_lowered;
    probe->halves[half].raises = 0;
    LS_FOR_EACH (earlier, &probe->changers)
        earlier->tallies[half] = (struct ls_count_tally){0};
    if (value <= LARGEST_FIRST_VALUE)
        changer->tallies[half] =
            (struct ls_count_tally){.raised = value, .last_time = probe->hits, .is_creation = true};
}

static void tally(struct ls_count_probe *probe, struct ls_changer *changer, int64_t times)
{
    for (size_t half = 0; half < HALVES; half++) {
        struct ls_count_tally *tally = &changer->tallies[half];
        int direction = changer->direction[half];
        tally->raised += direction > 0 ? times : 0;
        tally->lowered += direction < 0 ? times : 0;
        tally->last_time = direction ? probe->hits : tally->last_time;
        probe->halves[half].raises += direction > 0 && times;
        probe->halves[half].was_lowered |= direction < 0 && times;
    }
}

static void take_lone_hit(struct ls_count_probe *probe, struct ls_changer *changer,
                          const uint32_t values[])
{
    for (size_t half = 0; half < HALVES; half++) {
        int32_t change = (int32_t)(values[half] - probe->halves[half].value);
        bool is_jump = change < -1 || change > 1;
        if (is_jump)
            take_jump(probe, half, changer, values[half]);
        changer->direction[half] = is_jump ? 0 : change;
        changer->tallies[half].is_creation |= change == 1 && values[half] == 1;
    }
    changer->has_direction = true;
    tally(probe, changer, 1);
}

/* Several threads have touched the word since it was read. A stack moves it the same way each
 * time, which a hit of its own shows sooner or later, or else what the others leave over. */
static void take_racing_hits(struct ls_count_probe *probe, const uint32_t racers[], size_t count,
                             const uint32_t values[])
{
    int32_t rest[HALVES], unknown = 0;
    for (size_t half = 0; half < HALVES; half++)
        rest[half] = (int32_t)(values[half] - probe->halves[half].value);
    for (size_t at = 0; at < count; at++) {
        const struct ls_changer *changer = &probe->changers.items[racers[at]];
        unknown += !changer->has_direction;
        for (size_t half = 0; half < HALVES; half++)
            rest[half] -= changer->direction[half];
    }
    bool is_clear = unknown == 1 || rest[0] || rest[1];
    for (size_t half = 0; half < HALVES; half++)
        is_clear &= !rest[half] || rest[half] == unknown || rest[half] == -unknown;
    for (size_t at = 0; at < count; at++) {
        struct ls_changer *changer = &probe->changers.items[racers[at]];
        for (size_t half = 0; half < HALVES && is_clear && !changer->has_direction; half++)
            changer->direction[half] = (rest[half] > 0) - (rest[half] < 0);
        changer->has_direction |= is_clear;
        changer->unsure += !changer->has_direction;
        tally(probe, changer, changer->has_direction);
    }
}

static bool behaves(const struct ls_count_half *half)
{
    return !half->is_ruled_out && half->was_lowered && half->raises;
}

static void judge(struct ls_pursuit *pursuit, struct ls_count_probe *probe, const uint32_t values[])
{
    for (size_t at = 0; at < HALVES; at++) {
        struct ls_count_half *half = &probe->halves[at];
        half->value = values[at];
        half->is_ruled_out |= half->was_lowered ? (int32_t)half->value <= 0
                                                : probe->hits > MOST_HITS_BEFORE_A_LOWERING;
    }
    bool is_too_busy =
        probe->hits > ls_allowance(pursuit, MOST_HITS) || probe->changers.count > MOST_CHANGERS;
    if (is_too_busy && (behaves(&probe->halves[0]) || behaves(&probe->halves[1])))
        pursuit->finding->sighting.gap =
            "a word in it behaves as a reference count, but changed too often to be followed";
    if (is_too_busy || (probe->halves[0].is_ruled_out && probe->halves[1].is_ruled_out))
        probe->address = 0;
}

void ls_probe_take_hits(struct ls_pursuit *pursuit, struct ls_count_probe *probe)
{
    uint32_t values[HALVES] = {0}, racers[MOST_RACERS];
    size_t hits = 0, count = 0;
    ls_remote_read(&pursuit->process->remote, probe->address, values, sizeof values);
    LS_FOR_EACH (thread, &pursuit->process->tracee.threads)
        hits += ls_thread_has_hit(*thread, probe->address);
    if (hits == 1 && pursuit->process->tracee.threads.count == 1 &&
        values[0] == probe->halves[0].value && values[1] == probe->halves[1].value &&
        ls_trail_watches_uses(pursuit))
        return;
    LS_FOR_EACH (thread, &pursuit->process->tracee.threads)
        if (ls_thread_has_hit(*thread, probe->address) && count < MOST_RACERS)
            count += (racers[count] = changer_of(pursuit, probe, *thread)) != LS_NONE;
    probe->hits += hits;
    if (count == 1)
        take_lone_hit(probe, &probe->changers.items[*racers], values);
    else
        take_racing_hits(probe, racers, count, values);
    judge(pursuit, probe, values);
}

static void report_half(struct ls_pursuit *pursuit, const struct ls_count_probe *probe, size_t half)
{
    struct ls_arena *arena = pursuit->process->follow->arena;
    struct ls_seen_count count = {.member = probe->member, .holder = probe->holder};
    count.holder.spot.offset += half * sizeof(uint32_t);
    LS_FOR_EACH (changer, &probe->changers) {
        struct ls_count_tally tally = changer->tallies[half];
        tally.stack = changer->stack;
        if (tally.raised || tally.lowered)
            LS_MUST_PUSH(arena, &count.tallies, tally);
    }
    LS_MUST_PUSH(arena, &pursuit->finding->sighting.counts, count);
}

void ls_probes_finish(struct ls_pursuit *pursuit)
{
    for (size_t word = 0; word < LS_MOST_COUNT_WORDS; word++) {
        struct ls_count_probe *probe = &pursuit->probes[word];
        if (!probe->address)
            continue;
        LS_FOR_EACH (changer, &probe->changers)
            if (changer->unsure)
                tally(probe, changer, changer->unsure);
        for (size_t half = 0; half < HALVES; half++)
            if (behaves(&probe->halves[half]))
                report_half(pursuit, probe, half);
        probe->address = 0;
    }
}
