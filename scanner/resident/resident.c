/* Each kind of owner in turn takes the addresses that no earlier one has taken. */
#include "scanner/resident/resident.h"

#include <string.h>

#include "scanner/base/sort.h"

struct accountant {
    struct ls_ledger ledger;
    const struct ls_root_set *roots;
    ls_ranges taken, taking;
    struct ls_account *account;
};

static void charge_piece(void *context, struct ls_range range)
{
    struct accountant *accountant = context;
    ls_ledger_weigh(&accountant->ledger, range, &accountant->account->weight);
}

static void take(struct accountant *accountant, struct ls_range range, enum ls_resident_kind kind,
                 uint32_t stack, const char *name)
{
    if (range.start >= range.end || ls_ranges_cover(&accountant->taken, range))
        return;
    accountant->account = ls_ledger_account(&accountant->ledger, kind, stack, name);
    accountant->account->count++;
    ls_ranges_outside(&accountant->taken, range, charge_piece, accountant);
    ls_ranges_add(&accountant->taking, accountant->ledger.arena, range);
}

/* What is taken within one turn must not overlap. */
static void end_turn(struct accountant *accountant)
{
    LS_FOR_EACH (range, &accountant->taking)
        ls_ranges_add(&accountant->taken, accountant->ledger.arena, *range);
    ls_ranges_sort(&accountant->taken);
    accountant->taking.count = 0;
}

/* The objects themselves are charged with the other blocks, wherever they lie. */
static void take_pool_objects(struct accountant *accountant)
{
    LS_FOR_EACH (range, &accountant->roots->subject->pool_objects)
        ls_ranges_add(&accountant->taking, accountant->ledger.arena, *range);
}

static void take_carriers(struct accountant *accountant)
{
    LS_FOR_EACH (carrier, &accountant->roots->subject->carriers)
        take(accountant, carrier->range, LS_RESIDENT_LIVE, carrier->stack, "a pool's spare room");
}

static void take_heaps(struct accountant *accountant)
{
    ls_account_for_heaps(&accountant->ledger, accountant->roots, &accountant->taken);
    LS_FOR_EACH (heap, &accountant->roots->heaps)
        ls_ranges_add(&accountant->taking, accountant->ledger.arena, *heap);
}

static void take_own_memory(struct accountant *accountant)
{
    LS_FOR_EACH (range, &accountant->roots->subject->own_memory)
        take(accountant, *range, LS_RESIDENT_LEAKSCAN, LS_NONE, "block table and stacks");
}

/* A thread's handle lies at the top of its stack. Lower ones are left over from other stacks. */
static uint32_t starter_of(const struct accountant *accountant, struct ls_range stack)
{
    const ls_causes *starts = &accountant->roots->subject->thread_starts;
    size_t next = LS_COUNT_UP_TO(starts, stack.end - 1);
    return next && ls_range_has(stack, starts->items[next - 1].range.start)
               ? starts->items[next - 1].stack
               : LS_NONE;
}

static bool is_main_stack(const struct accountant *accountant, struct ls_range stack)
{
    const ls_mappings *mappings = &accountant->roots->subject->mappings;
    size_t next = LS_COUNT_UP_TO(mappings, stack.end - 1);
    return next && mappings->items[next - 1].kind == LS_MAPPING_MAIN_STACK;
}

/* Threads whose starter is not known are told apart by the names that the program gave them. */
static void take_running_stacks(struct accountant *accountant)
{
    const struct ls_describer *describer = &accountant->roots->subject->describer;
    LS_FOR_EACH (thread, &accountant->roots->threads) {
        struct ls_range stack = thread->memory.stack;
        uint32_t starter = starter_of(accountant, stack);
        const char *name = "";
        if (is_main_stack(accountant, stack))
            name = "the main thread";
        else if (starter == LS_NONE)
            name = ls_arena_format(accountant->ledger.arena, "threads named \"%s\"",
                                   describer->thread_name(describer->context, thread->state->id));
        take(accountant, stack, LS_RESIDENT_STACKS, starter, name);
    }
}

/* The first mapping that ends above `address`, or the last one before it. */
static const struct ls_mapping *mapping_from(const ls_mappings *mappings, uintptr_t address)
{
    size_t next = LS_COUNT_UP_TO(mappings, address);
    return mappings->items + (next ? next - 1 : 0);
}

static struct ls_range common_part(struct ls_range a, struct ls_range b)
{
    return (struct ls_range){ls_max(a.start, b.start), ls_min(a.end, b.end)};
}

/* Neighbouring stacks come as one range, and are parted again at their guards. */
static void take_idle_stacks(struct accountant *accountant, const ls_ranges *stacks,
                             const char *name)
{
    const ls_mappings *mappings = &accountant->roots->subject->mappings;
    ls_ranges sorted = {0};
    LS_FOR_EACH (stack, stacks)
        ls_ranges_add(&sorted, accountant->ledger.arena, *stack);
    ls_ranges_sort(&sorted);
    LS_FOR_EACH (stack, &sorted) {
        for (const struct ls_mapping *mapping = mapping_from(mappings, stack->start);
             mapping < mappings->items + mappings->count && mapping->range.start < stack->end;
             mapping++) {
            struct ls_range part = common_part(mapping->range, *stack);
            if (mapping->readable)
                take(accountant, part, LS_RESIDENT_STACKS, starter_of(accountant, part), name);
        }
    }
}

static void take_orphaned_stacks(struct accountant *accountant)
{
    take_idle_stacks(accountant, &accountant->roots->idle.orphaned, "threads of the parent");
}

static void take_ended_stacks(struct accountant *accountant)
{
    take_idle_stacks(accountant, &accountant->roots->idle.dead, "ended threads");
}

static void take_modules(struct accountant *accountant)
{
    const struct ls_subject *subject = accountant->roots->subject;
    const struct ls_mapping *end = subject->mappings.items + subject->mappings.count;
    LS_FOR_EACH (module, &accountant->roots->modules) {
        struct ls_range pages = {ls_align_down(module->span.start, subject->page_size),
                                 ls_align_up(module->span.end, subject->page_size)};
        const char *path = module->source->path;
        if (*module->source->loaded.path && ls_range_has(module->span, subject->own_code)) {
            take(accountant, pages, LS_RESIDENT_LEAKSCAN, LS_NONE, "code and variables");
            continue;
        }
        for (const struct ls_mapping *mapping = mapping_from(&subject->mappings, pages.start);
             mapping < end && mapping->range.start < pages.end; mapping++) {
            struct ls_range part = common_part(mapping->range, pages);
            if (!ls_image_part(&module->source->image, part).end)
                continue;
            if (mapping->kind == LS_MAPPING_FILE)
                take(accountant, part, LS_RESIDENT_FILES, LS_NONE, path);
            else if (mapping->kind != LS_MAPPING_FOREIGN)
                take(accountant, part, LS_RESIDENT_MAPPINGS, LS_NONE,
                     ls_arena_format(accountant->ledger.arena, "variables of %s", path));
        }
    }
}

static void take_part_of(struct accountant *accountant, const struct ls_mapping *mapping,
                         struct ls_range part, uint32_t mapper)
{
    enum ls_resident_kind kind = LS_RESIDENT_MAPPINGS;
    const char *name = mapping->name;
    bool is_nameless = !*name || !strncmp(name, "/dev/zero", strlen("/dev/zero"));
    if (mapping->kind == LS_MAPPING_FILE || mapping->kind == LS_MAPPING_FOREIGN) {
        kind = *name == '/' ? LS_RESIDENT_FILES : LS_RESIDENT_OTHER;
    } else if (mapping->kind == LS_MAPPING_MAIN_STACK) {
        kind = LS_RESIDENT_STACKS;
        name = "arguments and environment";
    } else if (mapping->kind == LS_MAPPING_BREAK) {
        name = "memory from sbrk";
    } else if (mapping->kind == LS_MAPPING_SHARED_MEMORY && is_nameless) {
        name = "shared memory";
    } else if (is_nameless) {
        name = mapper == LS_NONE ? "anonymous memory" : "";
    }
    take(accountant, part, kind, mapper, name);
}

/* The kernel joins neighbouring mappings, and mprotect cuts them, so the two lists differ. */
static void take_mappings_with_mappers(struct accountant *accountant)
{
    const struct ls_subject *subject = accountant->roots->subject;
    const struct ls_cause *cause = subject->mappers.items;
    const struct ls_mapping *mapping = subject->mappings.items;
    while (cause && cause < subject->mappers.items + subject->mappers.count &&
           mapping < subject->mappings.items + subject->mappings.count) {
        struct ls_range both = common_part(cause->range, mapping->range);
        if (both.start < both.end)
            take_part_of(accountant, mapping, both, cause->stack);
        if (cause->range.end <= mapping->range.end)
            cause++;
        else
            mapping++;
    }
}

static void take_other_mappings(struct accountant *accountant)
{
    LS_FOR_EACH (mapping, &accountant->roots->subject->mappings)
        take_part_of(accountant, mapping, mapping->range, LS_NONE);
}

static void take_the_rest(struct accountant *accountant)
{
    take(accountant, (struct ls_range){0, UINTPTR_MAX}, LS_RESIDENT_OTHER, LS_NONE,
         "unmapped during the check");
}

void ls_account_for_resident(const struct ls_root_set *roots, struct ls_report *report)
{
    static void (*const turns[])(struct accountant *) = {
        take_pool_objects,          take_carriers,        take_heaps,        take_own_memory,
        take_running_stacks,        take_orphaned_stacks, take_ended_stacks, take_modules,
        take_mappings_with_mappers, take_other_mappings,  take_the_rest};
    const struct ls_footprint *footprint = &roots->subject->footprint;
    if (!footprint->runs[LS_PAGE_PRIVATE].count && !footprint->runs[LS_PAGE_SHARED].count)
        return;
    struct accountant accountant = {.ledger = {.footprint = footprint, .arena = roots->arena},
                                    .roots = roots};
    for (size_t i = 0; i < LS_COUNT_OF(turns); i++) {
        turns[i](&accountant);
        end_turn(&accountant);
    }
    ls_ledger_close(&accountant.ledger, &roots->subject->describer, report);
}

void ls_resident_note_excuses(struct ls_report *report)
{
    LS_FOR_EACH (row, &report->resident) {
        if (row->kind != LS_RESIDENT_LEAKED || row->stack == LS_NONE)
            continue;
        if (report->stacks.items[row->stack].totals[LS_SUPPRESSED].blocks == row->count) {
            row->kind = LS_RESIDENT_LIVE;
            row->name = "unreachable but suppressed";
        }
    }
}
