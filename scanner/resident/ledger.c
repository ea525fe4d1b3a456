#include "scanner/resident/ledger.h"

#include <string.h>

#include "scanner/base/hash.h"
#include "scanner/base/sort.h"

struct ls_account *ls_ledger_account(struct ls_ledger *ledger, enum ls_resident_kind kind,
                                     uint32_t stack, const char *name)
{
    uint64_t key = ls_hash_bytes(name, strlen(name), (uint64_t)kind << 32 | stack);
    uint32_t index = ls_map_get(&ledger->by_cause, key);
    if (index != LS_NONE)
        return ledger->accounts.items[index];
    struct ls_account *account = LS_NEW(ledger->arena, struct ls_account, 1);
    if (!account || !LS_PUSH(ledger->arena, &ledger->accounts, account))
        return &ledger->spare;
    *account = (struct ls_account){.kind = kind, .stack = stack, .name = name};
    ls_map_put(&ledger->by_cause, ledger->arena, key, (uint32_t)ledger->accounts.count - 1);
    return account;
}

/* Narrows the window to the run around `address`, or to the gap there. */
static struct ls_page_run run_at(struct ls_ledger *ledger, enum ls_page_state state,
                                 uintptr_t address)
{
    const ls_page_runs *runs = &ledger->footprint->runs[state];
    size_t next = LS_COUNT_UP_TO(runs, address);
    struct ls_page_run run = {
        .range = {next ? runs->items[next - 1].range.end : 0,
                  next < runs->count ? runs->items[next].range.start : UINTPTR_MAX}};
    if (address < run.range.start)
        run = runs->items[next - 1];
    ledger->window = (struct ls_range){ls_max(ledger->window.start, run.range.start),
                                       ls_min(ledger->window.end, run.range.end)};
    return run;
}

void ls_ledger_move_window(struct ls_ledger *ledger, uintptr_t address)
{
    ledger->window = (struct ls_range){0, UINTPTR_MAX};
    struct ls_page_run private = run_at(ledger, LS_PAGE_PRIVATE, address);
    struct ls_page_run shared = run_at(ledger, LS_PAGE_SHARED, address);
    struct ls_page_run swapped = run_at(ledger, LS_PAGE_SWAPPED, address);
    ledger->per_byte =
        (struct ls_weight){.resident = private.density + shared.density,
                           .shared = shared.density,
                           .proportional = private.density + shared.density * shared.share,
                           .swapped = swapped.density};
}

static int64_t rounded(double bytes)
{
    return (int64_t)(bytes + 0.5);
}

void ls_ledger_close(const struct ls_ledger *ledger, const struct ls_describer *describer,
                     struct ls_report *report)
{
    report->resident_estimated = ledger->footprint->estimated;
    LS_FOR_EACH (at, &ledger->accounts) {
        const struct ls_account *account = *at;
        struct ls_resident_row row = {.kind = account->kind,
                                      .stack = LS_NONE,
                                      .name = account->name,
                                      .count = account->count,
                                      .bytes = rounded(account->weight.resident),
                                      .shared = rounded(account->weight.shared),
                                      .proportional = rounded(account->weight.proportional),
                                      .trimmable = rounded(account->trimmable),
                                      .swapped = rounded(account->weight.swapped)};
        if (!row.bytes && !row.swapped)
            continue;
        if (account->stack != LS_NONE)
            row.stack = describer->stack(describer->context, account->stack);
        LS_PUSH(ledger->arena, &report->resident, row);
    }
}
