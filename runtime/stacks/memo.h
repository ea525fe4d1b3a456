/* One thread's memory of the stacks that it has walked, which spares it most walks.
 *
 * A walk depends only on where it starts and on the stack slots that it reads. If the same slots
 * hold the same values again, it is the same stack, exactly. The slots are compared in the order
 * in which the walk read them, so each one is known to exist before it is read. At the first
 * difference, its position and value lead to the next candidate, which holds the slots after it. */
#ifndef LS_RUNTIME_STACKS_MEMO_H
#define LS_RUNTIME_STACKS_MEMO_H

#include "cpu.h"

/* A walk gives a slot as its value above its distance in words from the hook's frame record. */
enum { LS_SLOT_DISTANCE_BITS = 16 };

/* An entry repeats its last slot to fill a group, which spares the comparison a tail. */
enum { LS_SLOT_GROUP = 4 };

/* Apart, so that a comparison is two loads and a branch. */
struct ls_slot_group {
    uint16_t distances[LS_SLOT_GROUP];
    uint64_t values[LS_SLOT_GROUP];
};

struct ls_memo_key {
    uint64_t value; /* The return address, or the value that differed. */
    uint64_t place; /* The hook and its frame, or the candidate and the position. */
};

struct ls_memo_entry {
    struct ls_memo_key key;
    uint32_t next_in_bucket, stack;
    uint64_t group_bytes;
    struct ls_slot_group groups[];
};

/* Where a look-up ended: the key for a new entry, and how many slots that has already proved. */
struct ls_memo_miss {
    struct ls_memo_key key;
    size_t proved;
};

/* Zeroed, it is empty. Its words hold the buckets, then the entries. */
struct ls_memo {
    uint64_t *words;
    uint32_t size, used; /* In words. `used` is 0 while it holds nothing. */
    uint32_t bucket_shift;
    uint32_t unloads;         /* It is true of the modules after this many unloads. */
    struct ls_memo_miss miss; /* Of the last look-up that failed. */
};

LS_INLINE uint32_t *ls_memo_bucket(const struct ls_memo *memo, struct ls_memo_key key)
{
    uint64_t hash = (key.value + (key.place << 19 | key.place >> 45)) * 0x9e3779b97f4a7c15U;
    return (uint32_t *)memo->words + (hash >> memo->bucket_shift);
}

LS_INLINE struct ls_memo_key ls_memo_first_key(const uintptr_t *record, unsigned hook)
{
    return (struct ls_memo_key){record[1], (uintptr_t)record | (uint64_t)(hook + 1) << 56};
}

LS_INLINE const struct ls_slot_group *ls_memo_end(const struct ls_memo_entry *entry)
{
    return (const struct ls_slot_group *)((const char *)entry->groups + entry->group_bytes);
}

/* Whether any of the entry's slots holds another value now; if so, the first and that value. */
LS_INLINE bool ls_memo_differs(const struct ls_memo_entry *entry, const uintptr_t *record,
                               size_t *position, uint64_t *value)
{
    for (const struct ls_slot_group *group = entry->groups; group != ls_memo_end(entry); group++) {
#pragma GCC unroll 4
        for (size_t i = 0; i < LS_SLOT_GROUP; i++) {
            *value = ls_plain_code_address(record[group->distances[i]]);
            if (LS_UNLIKELY(*value != group->values[i])) {
                *position = (size_t)(group - entry->groups) * LS_SLOT_GROUP + i;
                return true;
            }
        }
    }
    return false;
}

/* The id of the stack above `record`, or 0. The memo must not be empty. */
LS_INLINE uint32_t ls_memo_find(struct ls_memo *memo, const uintptr_t *record, unsigned hook)
{
    struct ls_memo_key key = ls_memo_first_key(record, hook);
    size_t proved = 0;
    for (uint32_t at = *ls_memo_bucket(memo, key); at;) {
        const struct ls_memo_entry *entry = (const struct ls_memo_entry *)&memo->words[at];
        if (LS_UNLIKELY(entry->key.value != key.value || entry->key.place != key.place)) {
            at = entry->next_in_bucket;
            continue;
        }
        size_t same;
        if (!ls_memo_differs(entry, record, &same, &key.value))
            return entry->stack;
        proved += same + 1;
        key.place = (uint64_t)at << 16 | same;
        at = *ls_memo_bucket(memo, key);
    }
    memo->miss = (struct ls_memo_miss){key, proved};
    return 0;
}

/* Makes room for an entry of `count` slots, and returns false if that meant forgetting all. */
bool ls_memo_make_room(struct ls_memo *memo, size_t count);

/* Adds an entry, if there is room. */
void ls_memo_add(struct ls_memo *memo, struct ls_memo_key key, const uint64_t *slots, size_t count,
                 uint32_t stack);

void ls_memo_forget(struct ls_memo *memo);

/* Iterates over the entries, starting from NULL. */
const struct ls_memo_entry *ls_memo_next(const struct ls_memo *memo,
                                         const struct ls_memo_entry *after);

/* Names an invariant that is broken. */
ls_error ls_memo_verify(const struct ls_memo *memo);

#endif
