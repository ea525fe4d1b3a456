/* Charges ranges of addresses to causes, at what the kernel counts for their pages. */
#ifndef LS_RESIDENT_LEDGER_H
#define LS_RESIDENT_LEDGER_H

#include "scanner/base/map.h"
#include "scanner/model/model.h"
#include "scanner/pages/footprint.h"
#include "scanner/roots/subject.h"

struct ls_weight {
    double resident, shared, proportional, swapped;
};

struct ls_account {
    enum ls_resident_kind kind;
    uint32_t stack; /* The subject's number, or LS_NONE. */
    const char *name;
    int64_t count;
    struct ls_weight weight;
    double trimmable;
};

/* Start from `{.footprint = footprint, .arena = arena}`. */
struct ls_ledger {
    const struct ls_footprint *footprint;
    struct ls_arena *arena;
    struct ls_map by_cause;
    LS_VECTOR(struct ls_account *) accounts;
    struct ls_account spare; /* Given out when memory runs out. */
    /* Addresses around the last question, all of whose bytes weigh the same. */
    struct ls_range window;
    struct ls_weight per_byte;
};

/* The account of a cause, which is opened if need be and never moves. */
struct ls_account *ls_ledger_account(struct ls_ledger *ledger, enum ls_resident_kind kind,
                                     uint32_t stack, const char *name);

void ls_ledger_move_window(struct ls_ledger *ledger, uintptr_t address);

/* Adds what the range weighs to `sum`. It is quickest in address order. */
LS_INLINE void ls_ledger_weigh(struct ls_ledger *ledger, struct ls_range range,
                               struct ls_weight *sum)
{
    while (range.start < range.end) {
        if (LS_UNLIKELY(!ls_range_has(ledger->window, range.start)))
            ls_ledger_move_window(ledger, range.start);
        uintptr_t end = ls_min(range.end, ledger->window.end);
        double size = (double)(end - range.start);
        sum->resident += size * ledger->per_byte.resident;
        sum->shared += size * ledger->per_byte.shared;
        sum->proportional += size * ledger->per_byte.proportional;
        sum->swapped += size * ledger->per_byte.swapped;
        range.start = end;
    }
}

/* Adds a row to the report for each account that has anything. */
void ls_ledger_close(const struct ls_ledger *ledger, const struct ls_describer *describer,
                     struct ls_report *report);

#endif
