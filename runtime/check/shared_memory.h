/* A copy of the process goes on sharing its shared memory, so what matters of that must be taken
 * out by the end of the pause. Of gigabytes, only the words that point into private memory are
 * kept. Where the system tracks writes they are sifted out while the threads still run, and the
 * pause has to sift only the pages that were written meanwhile. */
#ifndef LS_RUNTIME_CHECK_SHARED_MEMORY_H
#define LS_RUNTIME_CHECK_SHARED_MEMORY_H

#include "scanner/pages/readable.h"
#include "scanner/pages/write_tracker.h"

/* So much is simply saved. */
enum { LS_MOST_SHARED_BYTES = 32 << 20 };

/* Zeroed, it has sifted nothing. */
struct ls_sieve {
    bool is_tracking;
    struct ls_write_tracker tracker;
    LS_VECTOR(struct ls_range) tracked;
    LS_VECTOR(uintptr_t) words;
    ls_ranges sifted; /* What the words stand for. */
};

/* Before the pause. */
void ls_sieve_begin(struct ls_sieve *sieve, bool was_forked, struct ls_arena *arena);

/* In the pause: adds the shared memory that is still to be read to `shared`, and sifts the rest.
 * What lies in `whole`, as a stack may, must stay readable. */
void ls_sieve_finish(struct ls_sieve *sieve, struct ls_readable *shared,
                     const ls_ranges *registered, const ls_ranges *whole);

/* After the pause, for it takes time. */
void ls_sieve_stop_tracking(struct ls_sieve *sieve);

#endif
