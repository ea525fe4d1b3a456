#include "runtime/stacks/memo.h"

#include <string.h>

#include "scanner/base/assertion.h"
#include "scanner/base/memory.h"

enum {
    FIRST_WORDS = 2048,
    MOST_WORDS = 32 << 10,
    GROWTH = 4,
    WORDS_PER_BUCKET = 8,
    GROUP_WORDS = sizeof(struct ls_slot_group) / sizeof(uint64_t),
    HEADER_WORDS = sizeof(struct ls_memo_entry) / sizeof(uint64_t),
};

static uint32_t words_of_buckets(const struct ls_memo *memo)
{
    return memo->size / WORDS_PER_BUCKET / 2;
}

static size_t groups_for(size_t count)
{
    return (count + LS_SLOT_GROUP - 1) / LS_SLOT_GROUP;
}

static bool fits(const struct ls_memo *memo, size_t count)
{
    return memo->used && memo->used + HEADER_WORDS + groups_for(count) * GROUP_WORDS <= memo->size;
}

/* Most threads need little. One that fills that moves to a mapping, and uses ever more of it. */
static void grow(struct ls_memo *memo)
{
    uint64_t *words = memo->words;
    if (!memo->size)
        words = ls_memory_permanent(FIRST_WORDS * sizeof *words);
    else if (memo->size == FIRST_WORDS)
        words = ls_memory_map(MOST_WORDS * sizeof *words);
    if (!words)
        return;
    memo->words = words;
    memo->size =
        memo->size ? (uint32_t)ls_min((uint64_t)memo->size * GROWTH, MOST_WORDS) : FIRST_WORDS;
}

bool ls_memo_make_room(struct ls_memo *memo, size_t count)
{
    if (fits(memo, count))
        return true;
    LS_VERIFY(ls_memo_verify(memo));
    if (memo->used || !memo->size)
        grow(memo);
    if (!memo->size)
        return false;
    memo->used = words_of_buckets(memo);
    memset(memo->words, 0, memo->used * sizeof *memo->words);
    memo->bucket_shift = 64 - (uint32_t)__builtin_ctz(memo->size / WORDS_PER_BUCKET);
    return false;
}

void ls_memo_add(struct ls_memo *memo, struct ls_memo_key key, const uint64_t *slots, size_t count,
                 uint32_t stack)
{
    if (!fits(memo, count))
        return;
    uint32_t *bucket = ls_memo_bucket(memo, key);
    struct ls_memo_entry *entry = (struct ls_memo_entry *)&memo->words[memo->used];
    size_t groups = groups_for(count);
    for (size_t group = 0; group < groups; group++) {
#pragma GCC unroll 4
        for (size_t i = 0; i < LS_SLOT_GROUP; i++) {
            uint64_t slot = slots[ls_min(group * LS_SLOT_GROUP + i, count - 1)];
            entry->groups[group].distances[i] = (uint16_t)slot;
            entry->groups[group].values[i] = slot >> LS_SLOT_DISTANCE_BITS;
        }
    }
    *entry = (struct ls_memo_entry){key, *bucket, stack, groups * sizeof *entry->groups};
    *bucket = memo->used;
    memo->used += HEADER_WORDS + (uint32_t)groups * GROUP_WORDS;
}

void ls_memo_forget(struct ls_memo *memo)
{
    memo->used = 0;
}

const struct ls_memo_entry *ls_memo_next(const struct ls_memo *memo,
                                         const struct ls_memo_entry *after)
{
    if (!memo->used)
        return NULL;
    const uint64_t *next =
        after ? (const uint64_t *)ls_memo_end(after) : memo->words + words_of_buckets(memo);
    return next < memo->words + memo->used ? (const struct ls_memo_entry *)next : NULL;
}

static bool is_in_its_bucket(const struct ls_memo *memo, const struct ls_memo_entry *entry)
{
    /* Each link leads to an older entry. */
    for (uint32_t at = *ls_memo_bucket(memo, entry->key), newer = memo->used; at && at < newer;) {
        const struct ls_memo_entry *other = (const struct ls_memo_entry *)&memo->words[at];
        if (other == entry)
            return true;
        newer = at;
        at = other->next_in_bucket;
    }
    return false;
}

ls_error ls_memo_verify(const struct ls_memo *memo)
{
    if (memo->used > memo->size)
        return "the memo has outgrown its room";
    for (const struct ls_memo_entry *entry = NULL; (entry = ls_memo_next(memo, entry));) {
        if (entry->group_bytes % sizeof *entry->groups ||
            (const uint64_t *)ls_memo_end(entry) > memo->words + memo->used)
            return "an entry of the memo has a wrong length";
        if (!entry->stack)
            return "an entry of the memo has no stack";
        if (!is_in_its_bucket(memo, entry))
            return "an entry of the memo cannot be found by its key";
    }
    return NULL;
}
