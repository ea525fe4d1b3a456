#include "runtime/profile/profile.h"

#include "hook_support.h"
#include "runtime/explain/explain.h"
#include "runtime/options/settings.h"
#include "runtime/profile/accounts.h"

/* `held` tells what to release if the thread never comes back. */
LS_INLINE void lock(_Atomic uint64_t *word, _Atomic uint64_t *volatile *held)
{
    ls_lock(word);
    *held = word;
}

LS_INLINE void unlock(_Atomic uint64_t *word, _Atomic uint64_t *volatile *held)
{
    *held = NULL;
    ls_unlock_with(word, 0);
}

/* One allocation, or one free. */
struct event {
    uint32_t stack, freeing_stack;
    int64_t bytes, usable;
    bool is_free, is_short_lived;
};

LS_INLINE void count(struct ls_flows *origin, struct ls_flows *freer, struct event event)
{
    struct ls_amount one = {event.bytes, 1};
    ls_amount_add(event.is_free ? &origin->released : &origin->allocated, one);
    if (event.is_free)
        ls_amount_add(&freer->freed, one);
    if (event.is_short_lived)
        ls_amount_add(&origin->short_lived, one);
}

LS_INLINE int64_t signed_as(struct event event, int64_t figure)
{
    return event.is_free ? -figure : figure;
}

LS_INLINE void count_in_ledger(struct event event)
{
    struct ls_heap_level *now = &ls_ledger.now;
    if (event.is_free)
        ls_ledger_before_fall();
    count(ls_ledger_flows(event.stack),
          event.is_free ? &ls_ledger_counters(event.freeing_stack)->flows : NULL, event);
    ls_amount_add(&now->live,
                  (struct ls_amount){signed_as(event, event.bytes), signed_as(event, 1)});
    now->usable += signed_as(event, event.usable);
    if (!event.is_free) {
        now->allocated += event.bytes;
        ls_ledger_note_rise();
    }
}

LS_INLINE bool count_in_account(struct ls_account *account, struct event event)
{
    struct ls_posting *origin = ls_posting_for(account, event.stack);
    struct ls_posting *freer =
        event.is_free ? ls_posting_for(account, event.freeing_stack) : origin;
    int64_t credit = account->credit - signed_as(event, event.bytes);
    if (!origin || !freer ||
        (event.is_free ? credit > account->most_credit
                       : credit < 0 || event.bytes > account->allowance))
        return false;
    account->credit = credit;
    account->allowance -= event.is_free ? 0 : event.bytes;
    origin->usable += signed_as(event, event.usable);
    count(&origin->flows, &freer->flows, event);
    return true;
}

static LS_NOINLINE void count_among_threads(struct ls_thread *thread, struct event event)
{
    lock(&ls_ledger.lock, &thread->held_lock);
    ls_accounts_make_way(thread, signed_as(event, event.bytes));
    count_in_ledger(event);
    if (ls_timeline_is_due(&ls_ledger.now)) {
        if (ls_accounts.is_exact)
            ls_accounts_call_in(thread);
        ls_timeline_sample(&ls_ledger.now);
    }
    ls_account_prepare(thread, event.stack, event.freeing_stack);
    unlock(&ls_ledger.lock, &thread->held_lock);
}

LS_INLINE void count_event(struct ls_thread *thread, struct event event)
{
    if (ls_is_only_thread()) {
        count_in_ledger(event);
        if (LS_UNLIKELY(ls_timeline_is_due(&ls_ledger.now)))
            ls_timeline_sample(&ls_ledger.now);
        return;
    }
    /* An account that is not open has no postings. */
    struct ls_account *account = thread->account;
    bool is_counted = false;
    if (account && !ls_accounts.is_exact) {
        is_counted = count_in_account(account, event);
    } else if (account && account->is_open) {
        lock(&account->lock, &thread->held_account);
        is_counted = count_in_account(account, event);
        unlock(&account->lock, &thread->held_account);
    }
    if (!is_counted)
        count_among_threads(thread, event);
}

/* The usable size is as the table keeps it, so that a block takes away what it added. */
LS_INLINE struct event event_of(const struct ls_block *block)
{
    return (struct event){
        .stack = block->stack,
        .bytes = (int64_t)block->size,
        .usable = (int64_t)ls_max(block->size, ls_align_down(block->usable, sizeof(uint64_t)))};
}

void ls_profile_start(void)
{
    ls_accounts.is_exact = ls_settings.options.exact_peak;
    ls_timeline_start();
}

void ls_profile_allocated(struct ls_thread *thread, const struct ls_block *block)
{
    if (ls_explaining) {
        ls_explain_allocated(block);
        return;
    }
    thread->last_allocation = block->address;
    count_event(thread, event_of(block));
}

void ls_profile_freed(struct ls_thread *thread, const struct ls_block *block,
                      uint32_t freeing_stack)
{
    if (ls_explaining) {
        ls_explain_freed(thread, block, freeing_stack);
        return;
    }
    struct event event = event_of(block);
    event.freeing_stack = freeing_stack;
    event.is_free = true;
    event.is_short_lived = thread->last_allocation == block->address;
    if (event.is_short_lived)
        thread->last_allocation = 0;
    count_event(thread, event);
}

/* Waiting for the ledger before a fork could deadlock, for a thread that wants it may hold a lock
 * that fork() takes. So the child mends what the other threads left half made. */
void ls_profile_after_fork(void)
{
    if (ls_explaining)
        ls_explain_after_fork();
    if (!ls_runtime.profile)
        return;
    ls_unlock_with(&ls_ledger.lock, 0);
    for (const struct ls_thread *thread = ls_first_thread(); thread; thread = thread->next)
        if (thread->account)
            ls_unlock_with(&thread->account->lock, 0);
    if (ls_runtime.oldest_judged)
        ls_ledger_recover();
    ls_timeline_recover();
    ls_accounts_call_in(NULL);
}

void ls_profile_describe(struct ls_translator *translator)
{
    if (ls_explaining)
        return;
    bool is_quiet = true;
    for (const struct ls_thread *thread = ls_first_thread(); thread; thread = thread->next)
        is_quiet &= thread->phase != LS_IN_RECORDS;
    if (is_quiet)
        ls_accounts_call_in(NULL);
    ls_ledger.may_be_torn |= !is_quiet;
    translator->report->profiled = true;
    translator->report->peak_slack =
        ls_accounts.is_exact ? 0 : (int64_t)ls_accounts.most_open * LS_PEAK_SLACK;
    ls_ledger_describe(translator, ls_accounts.is_exact);
}
