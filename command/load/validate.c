#include "command/load/validate.h"

#include <string.h>

#include "command/load/limits.h"
#include "scanner/model/snapshot_schema.h"

enum { MOST_MEMBERS = 64 };

struct checker {
    const struct ls_report *report;
    struct ls_arena *arena;
};

/* The magnitudes of one member so far in its list. */
struct sum {
    uint64_t first, second;
};

static bool add_magnitude(uint64_t *sum, int64_t figure)
{
    *sum += figure < 0 ? -(uint64_t)figure : (uint64_t)figure;
    return *sum >> LS_MAX_SUM_BITS == 0;
}

static ls_error too_large(const struct checker *checker)
{
    return ls_arena_format(checker->arena, ": too large: the figures must add up to less than 2^%d",
                           LS_MAX_SUM_BITS);
}

static ls_error check_index(const struct checker *checker, const struct ls_field *field,
                            uint32_t index)
{
    const struct ls_field target = {.type = LS_FIELD_VECTOR, .offset = field->target};
    size_t count = ls_field_list(&target, (const char *)checker->report).count;
    if (index == LS_NONE || index < count)
        return NULL;
    return ls_arena_format(checker->arena, ": index %u is out of range: the list has %zu item(s)",
                           index, count);
}

static ls_error check_amount(const struct checker *checker, const struct ls_amount *amount,
                             struct sum *sum)
{
    if (!checker->report->is_difference && (amount->bytes < 0 || amount->blocks < 0))
        return ": negative, though the snapshot is no difference";
    bool fits =
        add_magnitude(&sum->first, amount->bytes) && add_magnitude(&sum->second, amount->blocks);
    return fits ? NULL : too_large(checker);
}

static ls_error check_list(const struct checker *checker, const struct ls_field *item,
                           struct ls_list list);

/* Faults come back as the rest of their place, then the cause: ".live: negative...". */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the schema. */
static ls_error check_value(const struct checker *checker, const struct ls_field *field,
                            const char *record, struct sum *sums)
{
    const void *value = record + field->offset;
    switch (field->type) {
    case LS_FIELD_INDEX:
        return check_index(checker, field, *(const uint32_t *)value);
    case LS_FIELD_I64:
        return add_magnitude(&sums->first, *(const int64_t *)value) ? NULL : too_large(checker);
    case LS_FIELD_AMOUNT:
        return check_amount(checker, value, sums);
    case LS_FIELD_VECTOR:
    case LS_FIELD_ARRAY:
        return check_list(checker, field->item, ls_field_list(field, record));
    case LS_FIELD_RECORD:
        for (const struct ls_field *member = field->members; member->key; member++) {
            const char *fault = check_value(checker, member, value, sums++);
            if (fault)
                return ls_arena_format(checker->arena, ".%s%s", member->key, fault);
        }
        return NULL;
    default:
        return NULL;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the schema. */
static ls_error check_list(const struct checker *checker, const struct ls_field *item,
                           struct ls_list list)
{
    struct sum sums[MOST_MEMBERS] = {{0}};
    for (size_t at = 0; at < list.count; at++) {
        const char *fault = check_value(checker, item, list.items + at * item->size, sums);
        if (fault)
            return ls_arena_format(checker->arena, "[%zu]%s", at, fault);
    }
    return NULL;
}

/* Ends the calling function with a message about the first item of a list that is `faulty`. */
#define REFUSE(list, item, faulty, cause) \
    LS_FOR_EACH (item, &report->list)     \
        if (faulty)                       \
    return ls_arena_format(arena, #list "[%zu]: %s", (size_t)((item)-report->list.items), cause)

static bool lacks_a_stack(const struct ls_sample *sample)
{
    LS_FOR_EACH (entry, &sample->stacks)
        if (entry->stack == LS_NONE)
            return true;
    return false;
}

static ls_error check_rules(const struct ls_report *report, struct ls_arena *arena)
{
    const char *too_deep = ls_arena_format(arena, "too deep: the limit is %d", LS_MAX_STACK_DEPTH);
    REFUSE(modules, module, module->build_id[strspn(module->build_id, "0123456789abcdef")],
           "build_id is not lower-case hex");
    REFUSE(frames, frame, frame->symbol_count > LS_MAX_STACK_DEPTH, too_deep);
    REFUSE(stacks, stack, stack->depth > LS_MAX_STACK_DEPTH, too_deep);
    REFUSE(objects, object, object->stack == LS_NONE, "stack is missing");
    REFUSE(roots, root, root->kind == LS_ROOT_LEAK && root->stack == LS_NONE, "stack is missing");
    REFUSE(holders, holder, holder->root == LS_NONE || holder->stack == LS_NONE,
           "root or stack is missing");
    REFUSE(holders, holder,
           holder->parent != LS_NONE && report->holders.items + holder->parent >= holder,
           "parent is not an earlier holder");
    REFUSE(holders, holder,
           (holder->contested.bytes || holder->contested.blocks) &&
               (holder->contested.bytes > holder->shared.bytes ||
                holder->contested.blocks > holder->shared.blocks),
           "contested is more than shared");
    REFUSE(timeline, sample, lacks_a_stack(sample), "an item of stacks has no stack");
    return NULL;
}

ls_error ls_validate_report(const struct ls_report *report, struct ls_arena *arena)
{
    const struct ls_field whole = {.type = LS_FIELD_RECORD, .members = ls_snapshot_members};
    struct sum sums[MOST_MEMBERS] = {{0}};
    const char *fault =
        check_value(&(struct checker){report, arena}, &whole, (const char *)report, sums);
    return fault ? fault + (*fault == '.') : check_rules(report, arena);
}
