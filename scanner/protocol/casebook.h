/* The file that `leakscan explain` shares with every process of one run. In the first run processes
 * enter a specimen of each leak; in later ones they read which blocks are wanted.
 * docs/dev/explaining.md has the method. */
#ifndef LS_PROTOCOL_CASEBOOK_H
#define LS_PROTOCOL_CASEBOOK_H

#include <stdatomic.h>
#include <string.h>

#include "scanner/base/hash.h"

#define LS_CASEBOOK_VARIABLE "LEAKSCAN_EXPLAIN"
#define LS_CASEBOOK_TAG "leakscan " LEAKSCAN_VERSION " casebook 1"

enum {
    LS_MOST_CASES = 64, /* In one run. */
    LS_MOST_SPECIMENS = 1 << 16,
    LS_MOST_BIRTHS = 1 << 21,
    LS_MOST_MEMBERS = 1 << 18,
    /* Only a cycle's first members are searched for reference counts. */
    LS_COUNTED_MEMBERS = 8,
    LS_MOST_COUNT_WORDS = 6,
    LS_MOST_CONFIRMATIONS = 4096,
    LS_ANY_THREAD = 0,
};

/* Names a block in every run of a program: the `ordinal`th that a thread allocated from a stack.
 * With LS_ANY_THREAD it means each block of the stack in turn, until one is not freed. */
struct ls_birth {
    uint64_t stack;
    uint32_t thread, ordinal;
    uint32_t case_index, member; /* In later runs. */
};

/* An aligned word in a member, in which a small number was left. */
struct ls_count_word {
    uint32_t member, offset;
};

/* A direct leak. Its members are itself, and then the other blocks of its cycle. */
struct ls_specimen {
    uint64_t stack, command;
    uint32_t first_birth, members; /* No members if they are too many. */
    uint32_t count_words;
    struct ls_count_word words[LS_MOST_COUNT_WORDS];
};

struct ls_wanted_case {
    uint64_t command; /* 0 for a process with any command line. */
    uint32_t first_member, members;
};

struct ls_casebook {
    char tag[64];
    bool is_following;

    /* A process that needs the tracer takes `knocker`, gives its ls_desk, and waits for the tracer
     * to clear both. */
    _Atomic uint32_t knocker;
    _Atomic uintptr_t knocker_desk;
    int32_t tracer;
    _Atomic bool is_closed; /* The run is over, so nobody will answer. */

    uint32_t case_count;
    struct ls_wanted_case cases[LS_MOST_CASES];
    /* The followed blocks that the checks found leaked: a process, then a case. */
    _Atomic uint32_t confirmation_count;
    uint32_t confirmations[LS_MOST_CONFIRMATIONS][2];

    /* These counts may pass the arrays' ends. In later runs, births are in their order. */
    _Atomic uint32_t specimen_count, birth_count;
    struct ls_specimen specimens[LS_MOST_SPECIMENS];
    struct ls_birth births[LS_MOST_BIRTHS];
};

static inline int ls_compare_births(const void *left, const void *right, const void *context)
{
    (void)context;
    const struct ls_birth *a = left, *b = right;
    if (a->stack != b->stack)
        return ls_order(a->stack, b->stack);
    return a->thread != b->thread ? ls_order(a->thread, b->thread)
                                  : ls_order(a->ordinal, b->ordinal);
}

/* A stack's key takes in its frames, innermost first, but for hooks and code outside modules. */
static inline uint64_t ls_birth_key_add(uint64_t key, const char *build_id, const char *path,
                                        uint64_t offset)
{
    const char *name = *build_id ? build_id : path;
    return ls_hash_bytes(name, strlen(name), key ^ ls_hash_word(offset));
}

#endif
