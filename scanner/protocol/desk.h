/* The desk: a variable in a process under `leakscan explain`, which its tracer reads and writes. */
#ifndef LS_PROTOCOL_DESK_H
#define LS_PROTOCOL_DESK_H

#include "scanner/base/sort.h"
#include "scanner/protocol/casebook.h"
#include "scanner/protocol/ledger.h"

enum { LS_MOST_TRAILS = 2, LS_SITE_DEPTH = 30 };

/* A thread calls the tracer by filling in the desk's `call` and sending itself SIGTRAP. */
enum ls_desk_call_kind {
    LS_CALL_BORN, /* Only for a case's first members, and for the last to be born. */
    LS_CALL_FREED,
    LS_CALL_HOLDER_FREED,
    LS_CALL_CHECKPOINT,
    LS_CALL_LEAVING, /* The last check is about to begin, for which the tracer must let go. */
};

struct ls_desk_call {
    uint64_t thread; /* 0 between calls. */
    enum ls_desk_call_kind kind;
    uint32_t case_index, member;
    uint32_t trails;  /* A bit for each whose holder is being freed. */
    bool is_complete; /* All members of the case have been born. */
    struct ls_range block;
    uint32_t site;    /* The block's. */
    uintptr_t caller; /* In the instruction that called the allocator. */
    char hook[96];
    /* With a birth: the memory and the code of an allocator other than the C library's. */
    const struct ls_range *allocator_mappings;
    size_t allocator_mapping_count;
    uintptr_t allocator_code;
};

/* Which frees the tracer wants to hear of, for one case. It changes these while threads may be
 * halfway through reading them, so each stands alone. */
struct ls_desk_trail {
    _Atomic uintptr_t slot;          /* That of the block around this address. */
    _Atomic uintptr_t case_plus_one; /* Those of blocks that point to a member of this case. */
};

/* The blocks that one thread allocates from one stack. */
struct ls_site {
    uint64_t key, stack;
    uint32_t count, wanted; /* The next birth in the casebook that may be here, or LS_NONE. */
    const uintptr_t *code;  /* In later runs: the stack's addresses, without the hook, then 0. */
};

struct ls_desk {
    uintptr_t self, casebook;
    int32_t pid, tracer;
    bool is_traced;
    struct ls_desk_call call;

    struct ls_desk_trail trails[LS_MOST_TRAILS];
    /* When allocations and frees have counted this down to 0, there is a checkpoint. */
    _Atomic int64_t countdown;
    bool is_closed[LS_MOST_CASES];

    struct ls_range *members, *sorted_members; /* By `first_member`. The tracer sorts. */
    struct ls_ledger_slot *ledger;
    struct ls_site *sites;
    const struct ls_range *own_mappings;
    const size_t *own_mapping_count;
};

/* `ranges` are in order, and at least one. As in a check, a tag in the top bits is ignored. */
LS_INLINE bool ls_points_into(const struct ls_range *ranges, size_t count, uintptr_t word)
{
    word &= (1ULL << 48) - 1;
    if (LS_LIKELY(!ls_range_has((struct ls_range){ranges->start, ranges[count - 1].end}, word)))
        return false;
    return word < ranges[ls_count_up_to(ranges, count, sizeof *ranges, word) - 1].end;
}

#endif
