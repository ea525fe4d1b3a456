#include "command/analysis/regroup.h"

#include "command/base/must.h"

void ls_regroup_holders(struct ls_report *report, const uint32_t *moved_roots,
                        struct ls_arena *arena)
{
    uint32_t *moved = LS_MUST_NEW(arena, uint32_t, report->holders.count);
    struct ls_map known = {0};
    size_t kept = 0;
    for (size_t i = 0; i < report->holders.count; i++) {
        struct ls_holder holder = report->holders.items[i];
        holder.root = moved_roots[holder.root];
        holder.sharer = holder.sharer == LS_NONE ? LS_NONE : moved_roots[holder.sharer];
        holder.parent = holder.parent < i ? moved[holder.parent] : LS_NONE;
        moved[i] = ls_must_intern(&known, arena, ls_pair(holder.root, holder.stack), kept);
        if (moved[i] == kept) {
            report->holders.items[kept++] = holder;
            continue;
        }
        struct ls_holder *first = &report->holders.items[moved[i]];
        first->linked |= holder.linked || holder.parent == moved[i];
        ls_amount_add(&first->alone, holder.alone);
        ls_amount_add(&first->shared, holder.shared);
    }
    report->holders.count = kept;
}
