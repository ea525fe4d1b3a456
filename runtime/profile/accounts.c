#include "runtime/profile/accounts.h"

#include "scanner/base/memory.h"

enum {
    SMALLEST_LOAN = 1024,
    /* Opening an account and calling it in must cost little beside the events in between. */
    EVENTS_BETWEEN_LOANS = 64,
    EVENTS_BEFORE_ACCOUNT = 1000,
    SMALLEST_ALLOWANCE = 16 << 10,
};

struct ls_accounts ls_accounts;

static void post_all(struct ls_account *account)
{
    if (account->credit > account->loan)
        ls_ledger_before_fall();
    for (; account->used_count; account->used_count--)
        ls_ledger_post(&account->postings[account->used[account->used_count - 1]]);
    if (!ls_accounts.is_exact)
        ls_ledger_note_rise();
}

static void set_loan(struct ls_account *account, int64_t loan)
{
    ls_accounts.lent += loan - account->loan;
    account->credit = account->loan = loan;
}

void ls_accounts_call_in(struct ls_thread *thread)
{
    for (struct ls_account *account; (account = ls_accounts.open);) {
        if (thread) {
            ls_lock(&account->lock);
            thread->held_account = &account->lock;
        }
        post_all(account);
        set_loan(account, 0);
        account->is_open = false;
        account->events_to_wait = EVENTS_BETWEEN_LOANS;
        ls_accounts.open = account->next_open;
        if (thread)
            thread->held_account = NULL;
        ls_unlock_with(&account->lock, 0);
    }
    ls_accounts.lent = 0;
    ls_accounts.open_count = 0;
}

static int64_t headroom(void)
{
    return ls_ledger.peak_bytes - ls_ledger.now.live.bytes - ls_accounts.lent;
}

static bool is_spent(const struct ls_account *account, int64_t growth)
{
    return account->credit < growth || account->credit - growth > account->most_credit ||
           account->allowance < growth || account->allowance < 0;
}

void ls_accounts_make_way(struct ls_thread *thread, int64_t growth)
{
    struct ls_account *own = thread->account;
    if (own && own->is_open && is_spent(own, growth)) {
        post_all(own);
        set_loan(own, 0);
        own->allowance = -1;
    }
    if (ls_accounts.is_exact && growth > headroom())
        ls_accounts_call_in(thread);
}

/* What the posting in its place had added is no longer held back, so the loan changes by that. */
static void make_posting(struct ls_account *account, uint32_t stack)
{
    struct ls_posting *posting = &account->postings[stack % LS_POSTINGS];
    if (!stack || posting->stack == stack)
        return;
    if (posting->stack) {
        int64_t growth = ls_flows_live(&posting->flows).bytes;
        ls_ledger_post(posting);
        if (ls_accounts.is_exact) {
            account->loan -= growth;
            ls_accounts.lent -= growth;
        } else {
            account->credit += growth;
        }
    } else {
        account->used[account->used_count++] = (uint16_t)(stack % LS_POSTINGS);
    }
    posting->stack = stack;
}

/* Gives false if there is too little to lend. */
static bool lend(struct ls_account *account)
{
    int64_t loan = LS_PEAK_SLACK;
    if (ls_accounts.is_exact) {
        loan = ls_ledger.rising ? 0 : headroom() / (int64_t)ls_min(ls_accounts.open_count + 2, 8);
        if (loan < SMALLEST_LOAN)
            return false;
    }
    set_loan(account, loan);
    account->most_credit = ls_accounts.is_exact ? INT64_MAX : 2L * LS_PEAK_SLACK;
    account->allowance = (ls_timeline.quiet_until - ls_ledger.now.allocated) / 4;
    if (account->allowance < SMALLEST_ALLOWANCE)
        account->allowance = SMALLEST_ALLOWANCE;
    return true;
}

static bool open_account(struct ls_account *account)
{
    if (account->events_to_wait) {
        account->events_to_wait--;
        return false;
    }
    if (!lend(account))
        return false;
    account->next_open = ls_accounts.open;
    atomic_thread_fence(memory_order_release);
    ls_accounts.open = account;
    ls_accounts.most_open = ls_max(ls_accounts.most_open, ++ls_accounts.open_count);
    account->is_open = true;
    return true;
}

void ls_account_prepare(struct ls_thread *thread, uint32_t stack, uint32_t other_stack)
{
    /* Only a busy thread is worth the memory. */
    if (!thread->account && ++thread->events_without_account > EVENTS_BEFORE_ACCOUNT)
        thread->account = ls_memory_permanent(sizeof *thread->account);
    struct ls_account *account = thread->account;
    if (!account ||
        !(account->is_open ? account->allowance >= 0 || lend(account) : open_account(account)))
        return;
    make_posting(account, stack);
    make_posting(account, other_stack);
    if (!ls_accounts.is_exact && is_spent(account, 0))
        ls_accounts_make_way(thread, 0);
}
