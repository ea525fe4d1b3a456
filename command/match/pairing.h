/* Pairs what an earlier report has with what a later one has, in rounds from the surest evidence to
 * the weakest. Baselines and differences are both made of this. */
#ifndef LS_COMMAND_MATCH_PAIRING_H
#define LS_COMMAND_MATCH_PAIRING_H

#include "command/match/identity.h"
#include "command/match/resemblance.h"

/* What two entries can have in common. The first are the levels of their stacks. */
enum ls_trait {
    LS_SAME_KIND = LS_SAME_FUNCTIONS + 1,
    LS_SAME_BLOCK_SIZE,
    LS_SAME_BLOCK_COUNT,
    LS_SAME_BYTES,
    LS_SAME_RANK, /* The caller's own. */
    LS_TRAIT_COUNT
};
#define LS_BY(trait) (1U << LS_SAME_##trait)

/* One total of one stack. Each of its blocks is paired at most once. */
struct ls_entry {
    uint32_t stack;
    enum ls_total kind;
    struct ls_amount unpaired;
    uint64_t traits[LS_TRAIT_COUNT];
    uint32_t next; /* The next earlier entry with the same key in this round, or LS_NONE. */
    struct ls_call_path path;
};

struct ls_side {
    const struct ls_report *report;
    const uint64_t *keys[LS_SAME_FUNCTIONS + 1]; /* For each level and stack. */
    LS_VECTOR(struct ls_entry) entries;
};

struct ls_pair {
    uint32_t earlier, later; /* Stacks. */
    bool by_resemblance;
};

/* If the arena has failed, the outcome is worthless. */
struct ls_pairing {
    struct ls_arena *arena;
    struct ls_side earlier, later;
    LS_VECTOR(struct ls_pair) pairs;
};

/* It has no entries yet. */
struct ls_pairing ls_pairing_of(const struct ls_report *earlier, const struct ls_report *later,
                                struct ls_arena *arena);
struct ls_entry ls_entry_of(const struct ls_side *side, uint32_t stack, enum ls_total kind,
                            struct ls_amount amount);

/* Each pairs what is still unpaired, in the entries' order. `traits` are LS_BY() bits. */
void ls_pair_by(struct ls_pairing *pairing, unsigned traits);
void ls_pair_by_resemblance(struct ls_pairing *pairing);

/* Replaces the entries with both reports' leaks, and pairs them: what stays unpaired of the later
 * ones is new, and of the earlier ones gone. */
void ls_pair_leaks(struct ls_pairing *pairing);

/* `part` in `parts` of `whole`, rounded down. */
static inline int64_t ls_share(int64_t whole, int64_t part, int64_t parts)
{
    return (int64_t)((__int128)whole * part / parts);
}

#endif
