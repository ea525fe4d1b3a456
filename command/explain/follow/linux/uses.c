/* The accesses to a few words of a block. */
#include "command/explain/follow/linux/pursuit.h"

enum { MOST_USES = 20000 };

static void choose(struct ls_pursuit *pursuit, size_t offset)
{
    uintptr_t word = pursuit->block.start + offset;
    for (size_t at = 0; at < LS_USE_WORDS && ls_range_has(pursuit->block, word); at++) {
        if (!pursuit->use_words[at] || pursuit->use_words[at] == word) {
            pursuit->use_words[at] = word;
            return;
        }
    }
}

/* A small number is a kind, a length or a state, which code looks at before anything else. */
void ls_choose_use_words(struct ls_pursuit *pursuit)
{
    const struct ls_specimen *specimen = pursuit->quest->specimen;
    memset(pursuit->use_words, 0, sizeof pursuit->use_words);
    choose(pursuit, 0);
    for (size_t at = 0; at < ls_min(specimen->count_words, LS_USE_WORDS / 2); at++)
        if (!specimen->words[at].member)
            choose(pursuit, specimen->words[at].offset);
    for (size_t at = 1; at < LS_USE_WORDS; at++)
        choose(pursuit, at * LS_WORD);
}

bool ls_trail_watches_uses(const struct ls_pursuit *pursuit)
{
    return pursuit->state != LS_TRAIL_NONE && pursuit->state != LS_TRAIL_BLIND &&
           pursuit->spent.uses <= ls_allowance(pursuit, MOST_USES);
}

/* The C library's string functions read on past the end of a neighbour. */
static bool is_overreach(struct ls_pursuit *pursuit, const struct ls_traced_thread *thread)
{
    for (size_t at = 0; at < LS_REGISTER_COUNT; at++)
        if (thread->cpu.registers.value[at] - pursuit->block.start <=
            pursuit->block.end - pursuit->block.start)
            return false;
    return ls_remote_is_opaque(&pursuit->process->remote, thread->cpu.registers.pc);
}

bool ls_take_use(struct ls_pursuit *pursuit, const struct ls_traced_thread *thread)
{
    struct ls_remote *remote = &pursuit->process->remote;
    struct ls_sighting *sighting = &pursuit->finding->sighting;
    bool is_hit = false;
    for (uintptr_t at = 0; at < LS_USE_WORDS; at++)
        is_hit |= pursuit->use_words[at] && ls_thread_has_hit(thread, pursuit->use_words[at]);
    if (!is_hit || !ls_trail_watches_uses(pursuit))
        return false;
    pursuit->spent.uses++;
    if (!ls_trail_watches_uses(pursuit)) {
        sighting->last_use.depth = 0;
        return false;
    }
    struct ls_live_frames frames;
    ls_frames_read_at_hit(&frames, remote, thread);
    if (is_overreach(pursuit, thread) || ls_frames_in_runtime(remote, &frames))
        return false;
    ls_frames_keep(&sighting->last_use, remote, &frames, 0);
    sighting->was_handed_over |=
        sighting->stored.is_known && (!pursuit->loser_end || thread->id != pursuit->loser_thread);
    if (ls_is_local(pursuit) && pursuit->episode.thread == thread) {
        ls_episode_claim(pursuit);
        ls_note_handling(&pursuit->episode, &frames);
    }
    return true;
}
