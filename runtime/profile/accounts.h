/* A thread need not tell the others of each block while the heap is well below its peak. It borrows
 * part of the difference, and counts in an account of its own as long as that covers its blocks.
 * Before the ledger comes near the peak, all accounts are called in, so the peak stays exact.
 *
 * With exact_peak=0 none is ever called in. Each holds back LS_PEAK_SLACK bytes at most. */
#ifndef LS_RUNTIME_PROFILE_ACCOUNTS_H
#define LS_RUNTIME_PROFILE_ACCOUNTS_H

#include "runtime/profile/ledger.h"
#include "runtime/threads/thread.h"

enum { LS_POSTINGS = 512, LS_PEAK_SLACK = 64 << 10 };

struct ls_account {
    _Atomic uint64_t lock; /* Its thread's, against being called in. Taken after the ledger's. */
    bool is_open;
    int64_t credit, most_credit; /* What it may still add to the live bytes. */
    int64_t allowance;           /* What it may still allocate before a sample could be due. */

    /* The rest changes only under the ledger's lock. */
    int64_t loan;
    struct ls_account *next_open;
    uint32_t events_to_wait, used_count;
    uint16_t used[LS_POSTINGS];
    struct ls_posting postings[LS_POSTINGS];
};

extern struct ls_accounts {
    bool is_exact;
    int64_t lent;
    struct ls_account *open;
    size_t open_count, most_open;
} ls_accounts __attribute__((visibility("hidden")));

/* Where an open account counts for a stack, or NULL. */
LS_INLINE struct ls_posting *ls_posting_for(struct ls_account *account, uint32_t stack)
{
    struct ls_posting *posting = &account->postings[stack % LS_POSTINGS];
    return LS_LIKELY(posting->stack == stack && stack) ? posting : NULL;
}

/* The rest is for a thread that holds the ledger's lock. */

/* Before it adds `growth` live bytes to the ledger itself. */
void ls_accounts_make_way(struct ls_thread *thread, int64_t growth);

/* Afterwards: sees to it that its next events of these stacks can go to its account. */
void ls_account_prepare(struct ls_thread *thread, uint32_t stack, uint32_t other_stack);

/* Posts and closes all accounts. `thread` is NULL if no other thread can run. */
void ls_accounts_call_in(struct ls_thread *thread);

#endif
