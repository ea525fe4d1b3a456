/* One report on its way into a sum. Only the files of this folder use it. */
#ifndef LS_COMMAND_COMBINE_ADDITION_H
#define LS_COMMAND_COMBINE_ADDITION_H

#include "command/combine/sum.h"
#include "command/match/identity.h"

struct ls_addition {
    struct ls_sum *sum;
    const struct ls_report *from;
    bool subtract;
    struct ls_arena *scratch;
    /* Where each of its parts lies in the sum. A frame has LS_NONE until something needs it. */
    uint32_t *modules, *frames, *stacks;
};

/* Zeroed room for one more item of the sum's vector `part` under a new key. NULL if memory ran out.
 */
#define LS_SUM_INSERT(sum, part, key)                                                        \
    (LS_RESERVE((sum)->arena, &(sum)->report.part, 1) &&                                     \
             ls_map_put(&(sum)->part, (sum)->arena, key, (uint32_t)(sum)->report.part.count) \
         ? &(sum)->report.part.items[(sum)->report.part.count++]                             \
         : NULL)

const char *ls_sum_text(struct ls_sum *sum, const char *text);
void ls_add_figure(const struct ls_addition *addition, int64_t *total, int64_t figure);
void ls_add_amount(const struct ls_addition *addition, struct ls_amount *total,
                   struct ls_amount amount);

/* The frame's index in the sum, which it joins if need be. */
uint32_t ls_add_frame(const struct ls_addition *addition, uint32_t frame);

/* With `same_runs`, `to` has been given another stack of these processes, which count once. */
void ls_add_leakers(const struct ls_addition *addition, struct ls_stack *to,
                    const struct ls_stack *from, bool same_runs);

/* In this order. When memory runs out they stop, and one of the arenas says so. */
void ls_add_stacks(struct ls_addition *addition, const uint64_t *keys);
void ls_add_holders(const struct ls_addition *addition);
void ls_add_regions(const struct ls_addition *addition);

#endif
