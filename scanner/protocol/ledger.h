/* The layout of the ledger: what a process under `leakscan explain` notes of each live block, such
 * that a tracer can find the block around an address in a few reads.
 *
 * Blocks fall into levels by size. A level has one entry for each granule of addresses, and its
 * blocks are at least one granule and less than 64 long, so no two start in one granule and the
 * search back for a start is short. Entries come in chunks, which a hash table finds. */
#ifndef LS_PROTOCOL_LEDGER_H
#define LS_PROTOCOL_LEDGER_H

#include <stdatomic.h>

#include "scanner/base/common.h"

enum {
    LS_LEDGER_LEVELS = 6,
    LS_LEDGER_REACH = 64,
    LS_LEDGER_CHUNK = 1 << 16,
    LS_LEDGER_SLOTS = 1 << 17,
    LS_LEDGER_SITE_BITS = 21,
    LS_LEDGER_SIZE_BITS = 24,
    LS_LEDGER_OFFSET_BITS = 18,
};

struct ls_ledger_slot {
    _Atomic uint64_t key; /* 0 if vacant. */
    struct ls_ledger_entry *_Atomic chunk;
};

/* The block's site, which is 0 for no block; and above that a note, which in the first run is the
 * block's ordinal, and in later ones ls_ledger_extent(). */
struct ls_ledger_entry {
    uint64_t word;
};

#define LS_LEDGER_MEMBER (1ULL << 63) /* The block is being followed. */

LS_INLINE struct ls_ledger_entry ls_ledger_entry(uint32_t site, uint64_t note)
{
    return (struct ls_ledger_entry){note << LS_LEDGER_SITE_BITS | site};
}

LS_INLINE uint32_t ls_ledger_site(struct ls_ledger_entry entry)
{
    return entry.word % (1U << LS_LEDGER_SITE_BITS);
}

LS_INLINE uint64_t ls_ledger_note(struct ls_ledger_entry entry)
{
    return (entry.word & ~LS_LEDGER_MEMBER) >> LS_LEDGER_SITE_BITS;
}

LS_INLINE unsigned ls_ledger_shift(unsigned level)
{
    return level ? level * 6 - 2 : 3;
}

LS_INLINE unsigned ls_ledger_level(size_t size)
{
    unsigned top_bit = 63 - (unsigned)__builtin_clzll(size | 1);
    return (unsigned)ls_min((top_bit + 2) / 6, LS_LEDGER_LEVELS - 1);
}

LS_INLINE uint64_t ls_ledger_key(unsigned level, uint64_t granule)
{
    return granule / LS_LEDGER_CHUNK * 8 + level + 1;
}

/* The search for a key goes on from here, round the table, until a vacant slot. */
LS_INLINE size_t ls_ledger_first_slot(uint64_t key)
{
    return (key * 0x9e3779b97f4a7c15U >> 40) % LS_LEDGER_SLOTS;
}

/* The bounds of blocks of megabytes lose their low bits. */
LS_INLINE unsigned ls_ledger_coarseness(unsigned level)
{
    return (unsigned)ls_max(ls_ledger_shift(level), LS_LEDGER_OFFSET_BITS) - LS_LEDGER_OFFSET_BITS;
}

LS_INLINE uint64_t ls_ledger_extent(unsigned level, uintptr_t address, size_t size)
{
    unsigned coarseness = ls_ledger_coarseness(level);
    uint64_t offset = address % (1ULL << ls_ledger_shift(level)) >> coarseness;
    return offset << LS_LEDGER_SIZE_BITS |
           ls_min((size + (1U << coarseness) - 1) >> coarseness, (1U << LS_LEDGER_SIZE_BITS) - 1);
}

LS_INLINE struct ls_range ls_ledger_block(unsigned level, uint64_t granule, uint64_t extent)
{
    unsigned coarseness = ls_ledger_coarseness(level);
    uintptr_t start =
        (granule << ls_ledger_shift(level)) + (extent >> LS_LEDGER_SIZE_BITS << coarseness);
    return (struct ls_range){start, start + (extent % (1U << LS_LEDGER_SIZE_BITS) << coarseness)};
}

#endif
