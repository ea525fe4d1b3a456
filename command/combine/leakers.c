/* Adds up which commands leaked from a stack. Only the first commands in the order of their text
 * are kept apart, which bounds the memory and does not depend on the order in which they ran. */
#include <string.h>

#include "command/combine/addition.h"

enum { MOST_LEAKERS = 100 };

static const char *shared_text(struct ls_sum *sum, const char *text)
{
    uint64_t key = ls_key_text(0, text);
    uint32_t index = ls_map_get(&sum->command_by_key, key);
    if (index < sum->commands.count)
        return sum->commands.items[index];
    const char *copy = ls_sum_text(sum, text);
    if (LS_PUSH(sum->arena, &sum->commands, copy))
        ls_map_put(&sum->command_by_key, sum->arena, key, (uint32_t)sum->commands.count - 1);
    return copy;
}

static size_t place_of(const struct ls_stack *stack, const char *command)
{
    size_t at = 0;
    while (at < stack->leakers.count && strcmp(stack->leakers.items[at].command, command) < 0)
        at++;
    return at;
}

static void add_leaker(const struct ls_addition *addition, struct ls_stack *to,
                       struct ls_leaker from, bool same_runs)
{
    size_t at = place_of(to, from.command);
    if (at == to->leakers.count || strcmp(to->leakers.items[at].command, from.command) != 0) {
        if (!LS_RESERVE(addition->sum->arena, &to->leakers, 1))
            return;
        struct ls_leaker *place = &to->leakers.items[at];
        memmove(place + 1, place, (to->leakers.count++ - at) * sizeof *place);
        *place = (struct ls_leaker){.command = shared_text(addition->sum, from.command)};
    }
    struct ls_leaker *kept = &to->leakers.items[at];
    if (!same_runs)
        ls_add_figure(addition, &kept->processes, from.processes);
    else if (kept->processes < from.processes)
        kept->processes = from.processes;
    ls_add_amount(addition, &kept->direct, from.direct);
    ls_add_amount(addition, &kept->indirect, from.indirect);
}

static size_t room_in(const struct ls_stack *stack)
{
    return MOST_LEAKERS + (stack->leakers.count && !*stack->leakers.items->command);
}

void ls_add_leakers(const struct ls_addition *addition, struct ls_stack *to,
                    const struct ls_stack *from, bool same_runs)
{
    for (size_t at = 0; !addition->subtract && at < from->leakers.count; at++) {
        struct ls_leaker leaker = from->leakers.items[at];
        if (place_of(to, leaker.command) >= room_in(to))
            leaker.command = "";
        add_leaker(addition, to, leaker, same_runs);
        if (to->leakers.count > room_in(to)) {
            leaker = to->leakers.items[--to->leakers.count];
            leaker.command = "";
            add_leaker(addition, to, leaker, false);
        }
    }
}
