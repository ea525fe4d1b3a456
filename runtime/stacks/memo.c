#include "runtime/stacks/memo.h"

#include <string.h>

#include "scanner/base/memory.h"

enum {
    FIRST_WORDS = 2048,
    MOST_WORDS = 32 << 10,
    GROWTH = 4,
    WORDS_PER_BUCKET = 8,
    HEADER_WORDS = sizeof(struct ls_memo_entry) / sizeof(uint64_t),
};

static bool fits(const struct ls_memo *memo, size_t count)
{
    return memo->used && memo->used + HEADER_WORDS + count + LS_SLOT_GROUP <= memo->size;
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
    if (memo->used || !memo->size)
        grow(memo);
    if (!memo->size)
        return false;
    uint32_t buckets = memo->size / WORDS_PER_BUCKET;
    memset(memo->words, 0, buckets * sizeof(uint32_t));
    memo->bucket_shift = 64 - (uint32_t)__builtin_ctz(buckets);
    memo->used = buckets / 2;
    return false;
}

void ls_memo_add(struct ls_memo *memo, struct ls_memo_key key, const uint64_t *slots, size_t count,
                 uint32_t stack)
{
    if (!fits(memo, count))
        return;
    uint32_t *bucket = ls_memo_bucket(memo, key);
    struct ls_memo_entry *entry = (struct ls_memo_entry *)&memo->words[memo->used];
    memcpy(entry->slots, slots, count * sizeof *slots);
    for (; count % LS_SLOT_GROUP; count++)
        entry->slots[count] = entry->slots[count - 1];
    *entry = (struct ls_memo_entry){key, *bucket, stack, (uint32_t)count, 0};
    *bucket = memo->used;
    memo->used += HEADER_WORDS + (uint32_t)count;
}

void ls_memo_forget(struct ls_memo *memo)
{
    memo->used = 0;
}
