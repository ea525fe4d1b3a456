#include "scanner/model/snapshot_schema.h"

#include <string.h>

/* Unless a row says otherwise, the key is the member's name in scanner/model/model.h. Keys are part
 * of the format: a member that is renamed there keeps its key here. */
#define KEYED(name, record, member, kind) \
    .key = (name), .offset = offsetof(struct record, member), .type = LS_FIELD_##kind
#define FIELD(record, member, kind) KEYED(#member, record, member, kind)
#define INTO(vector) .target = offsetof(struct ls_report, vector)
#define COUNTED_BY(record, member) .count_offset = offsetof(struct record, member)

#define ITEM(c_type, kind, ...) \
    .item = (&(const struct ls_field){.type = LS_FIELD_##kind, .size = sizeof(c_type), __VA_ARGS__})
#define RECORDS(record, fields) ITEM(struct record, RECORD, .members = (fields))

#define KIND_NAME(constant, key) key,
static const char *const root_kinds[] = {LS_ROOT_KINDS(KIND_NAME) NULL};
static const char *const event_kinds[] = {LS_EVENT_KINDS(KIND_NAME) NULL};
static const char *const area_kinds[] = {LS_AREA_KINDS(KIND_NAME) NULL};
const char *const ls_resident_kinds[] = {LS_RESIDENT_KINDS(KIND_NAME) NULL};

static_assert(sizeof(enum ls_root_kind) == sizeof(uint32_t), "kinds are handled as uint32_t");

static const struct ls_field module[] = {
    {FIELD(ls_module, path, TEXT)},
    {FIELD(ls_module, build_id, TEXT)},
    {FIELD(ls_module, slide, HEX)},
    {FIELD(ls_module, unloaded, FLAG)},
    {0},
};

static const struct ls_field symbol[] = {
    {FIELD(ls_symbol, function, TEXT)},
    {FIELD(ls_symbol, linkage, TEXT)},
    {FIELD(ls_symbol, file, TEXT)},
    {FIELD(ls_symbol, line, U32)},
    {0},
};

static const struct ls_field frame[] = {
    {FIELD(ls_frame, module, INDEX), INTO(modules)},
    {FIELD(ls_frame, offset, HEX)},
    {KEYED("hook", ls_frame, is_hook, FLAG)},
    {KEYED("type", ls_frame, is_type, FLAG)},
    {KEYED("shape", ls_frame, is_shape, FLAG)},
    {FIELD(ls_frame, symbols, ARRAY), COUNTED_BY(ls_frame, symbol_count),
     RECORDS(ls_symbol, symbol)},
    {0},
};

static const struct ls_field event[] = {
    {FIELD(ls_event, kind, KIND), .names = event_kinds},
    {FIELD(ls_event, count, I64)},
    {FIELD(ls_event, unmatched, I64)},
    {FIELD(ls_event, holder, TEXT)},
    {FIELD(ls_event, reason, TEXT)},
    {FIELD(ls_event, frames, ARRAY), COUNTED_BY(ls_event, depth),
     ITEM(uint32_t, INDEX, INTO(frames))},
    {FIELD(ls_event, cut, FLAG)},
    {FIELD(ls_event, holder_frames, ARRAY), COUNTED_BY(ls_event, holder_depth),
     ITEM(uint32_t, INDEX, INTO(frames))},
    {0},
};

static const struct ls_field leaker[] = {
    {FIELD(ls_leaker, command, TEXT)},
    {FIELD(ls_leaker, processes, I64)},
    {FIELD(ls_leaker, direct, AMOUNT)},
    {FIELD(ls_leaker, indirect, AMOUNT)},
    {0},
};

#define TOTAL(constant, key, needs_profile) {KEYED(key, ls_stack, totals[constant], AMOUNT)},
static const struct ls_field stack[] = {
    {FIELD(ls_stack, frames, ARRAY), COUNTED_BY(ls_stack, depth),
     ITEM(uint32_t, INDEX, INTO(frames))},
    {FIELD(ls_stack, cut, FLAG)},
    {KEYED("estimated_leaks", ls_stack, estimated_leaks.amount, AMOUNT)},
    {KEYED("estimated_leaks_variance", ls_stack, estimated_leaks.variance, AMOUNT)},
    {KEYED("estimated_live", ls_stack, estimated_live.amount, AMOUNT)},
    {KEYED("estimated_live_variance", ls_stack, estimated_live.variance, AMOUNT)},
    {FIELD(ls_stack, likeness, HEX)},
    {FIELD(ls_stack, inherited, AMOUNT)},
    {FIELD(ls_stack, inherited_lost, AMOUNT)},
    {FIELD(ls_stack, events, ARRAY), COUNTED_BY(ls_stack, event_count), RECORDS(ls_event, event)},
    {KEYED("commands", ls_stack, leakers, VECTOR), RECORDS(ls_leaker, leaker), .optional = true},
    LS_TOTALS(TOTAL){0},
};

static const struct ls_field object[] = {
    {FIELD(ls_object, address, HEX)},
    {FIELD(ls_object, size, I64)},
    {FIELD(ls_object, stack, INDEX), INTO(stacks)},
    {FIELD(ls_object, direct, FLAG)},
    {FIELD(ls_object, contents, TEXT)},
    {0},
};

static const struct ls_field suppression[] = {
    {FIELD(ls_suppression_use, pattern, TEXT)},
    {FIELD(ls_suppression_use, file, TEXT)},
    {FIELD(ls_suppression_use, line, U32)},
    {FIELD(ls_suppression_use, matched, AMOUNT)},
    {0},
};

static const struct ls_field root[] = {
    {FIELD(ls_root, kind, KIND), .names = root_kinds},
    {FIELD(ls_root, name, TEXT)},
    {FIELD(ls_root, module, INDEX), INTO(modules)},
    {FIELD(ls_root, frame, INDEX), INTO(frames)},
    {FIELD(ls_root, stack, INDEX), INTO(stacks)},
    {FIELD(ls_root, thread, I64)},
    {FIELD(ls_root, thread_name, TEXT)},
    {FIELD(ls_root, cycle, ARRAY), COUNTED_BY(ls_root, cycle_length),
     ITEM(uint32_t, INDEX, INTO(stacks))},
    {FIELD(ls_root, cycle_blocks, I64)},
    {KEYED("offset", ls_root, words.start, HEX)},
    {KEYED("end", ls_root, words.end, HEX)},
    {KEYED("rivals_offset", ls_root, rivals.start, HEX)},
    {KEYED("rivals_end", ls_root, rivals.end, HEX)},
    {0},
};

static const struct ls_field holder[] = {
    {FIELD(ls_holder, root, INDEX), INTO(roots)},
    {FIELD(ls_holder, stack, INDEX), INTO(stacks)},
    {FIELD(ls_holder, parent, INDEX), INTO(holders)},
    {FIELD(ls_holder, linked, FLAG)},
    {FIELD(ls_holder, alone, AMOUNT)},
    {FIELD(ls_holder, shared, AMOUNT)},
    {FIELD(ls_holder, contested, AMOUNT)},
    {FIELD(ls_holder, sharer, INDEX), INTO(roots)},
    {0},
};

static const struct ls_field area[] = {
    {FIELD(ls_area, kind, KIND), .names = area_kinds},
    {FIELD(ls_area, name, TEXT)},
    {FIELD(ls_area, start, HEX)},
    {FIELD(ls_area, size, I64)},
    {FIELD(ls_area, resident, I64)},
    {FIELD(ls_area, blocks, I64)},
    {FIELD(ls_area, asked, I64)},
    {FIELD(ls_area, usable, I64)},
    {FIELD(ls_area, gaps, I64)},
    {FIELD(ls_area, gap_bytes, I64)},
    {FIELD(ls_area, largest_gap, I64)},
    {FIELD(ls_area, pages_with_blocks, I64)},
    {FIELD(ls_area, most_blocks_per_page, I64)},
    {0},
};

static const struct ls_field size_class[] = {
    {FIELD(ls_size_class, up_to, HEX)},
    {FIELD(ls_size_class, blocks, I64)},
    {FIELD(ls_size_class, asked, I64)},
    {FIELD(ls_size_class, usable, I64)},
    {0},
};

static const struct ls_field stack_amount[] = {
    {FIELD(ls_stack_amount, stack, INDEX), INTO(stacks)},
    {FIELD(ls_stack_amount, live, AMOUNT)},
    {0},
};

static const struct ls_field sample[] = {
    {FIELD(ls_sample, milliseconds, I64)},
    {FIELD(ls_sample, allocated_bytes, I64)},
    {FIELD(ls_sample, useful, AMOUNT)},
    {FIELD(ls_sample, overhead, I64)},
    {FIELD(ls_sample, usable, I64)},
    {FIELD(ls_sample, stack_bytes, I64)},
    {FIELD(ls_sample, resident, I64)},
    {FIELD(ls_sample, heap_resident, I64)},
    {FIELD(ls_sample, peak, FLAG)},
    {FIELD(ls_sample, detailed, FLAG)},
    {FIELD(ls_sample, stacks, VECTOR), RECORDS(ls_stack_amount, stack_amount)},
    {0},
};

static const struct ls_field resident_row[] = {
    {FIELD(ls_resident_row, kind, KIND), .names = ls_resident_kinds},
    {FIELD(ls_resident_row, stack, INDEX), INTO(stacks)},
    {FIELD(ls_resident_row, name, TEXT)},
    {FIELD(ls_resident_row, count, I64)},
    {FIELD(ls_resident_row, bytes, I64)},
    {FIELD(ls_resident_row, shared, I64)},
    {FIELD(ls_resident_row, proportional, I64)},
    {FIELD(ls_resident_row, trimmable, I64)},
    {FIELD(ls_resident_row, swapped, I64)},
    {0},
};

const struct ls_field ls_snapshot_members[] = {
    {FIELD(ls_report, program, TEXT)},
    {FIELD(ls_report, command, TEXT)},
    {FIELD(ls_report, directory, TEXT)},
    {FIELD(ls_report, allocator, TEXT)},
    {FIELD(ls_report, pid, I64)},
    {FIELD(ls_report, unix_time, I64)},
    {FIELD(ls_report, milliseconds, I64)},
    {FIELD(ls_report, processes, I64)},
    {FIELD(ls_report, page_size, U32)},
    {FIELD(ls_report, max_frames, U32)},
    {FIELD(ls_report, profiled, FLAG)},
    {FIELD(ls_report, peak_slack, I64)},
    {FIELD(ls_report, timeline_by_bytes, FLAG)},
    {FIELD(ls_report, is_difference, FLAG)},
    {FIELD(ls_report, is_lower_bound, FLAG)},
    {FIELD(ls_report, is_sampled, FLAG)},
    {FIELD(ls_report, only_new, FLAG)},
    {FIELD(ls_report, resident_estimated, FLAG)},
    {FIELD(ls_report, is_tree, FLAG)},
    {FIELD(ls_report, problems, VECTOR), ITEM(const char *, TEXT, )},
    {FIELD(ls_report, modules, VECTOR), RECORDS(ls_module, module)},
    {FIELD(ls_report, frames, VECTOR), RECORDS(ls_frame, frame)},
    {FIELD(ls_report, stacks, VECTOR), RECORDS(ls_stack, stack)},
    {FIELD(ls_report, objects, VECTOR), RECORDS(ls_object, object)},
    {FIELD(ls_report, suppressions, VECTOR), RECORDS(ls_suppression_use, suppression)},
    {FIELD(ls_report, roots, VECTOR), RECORDS(ls_root, root)},
    {FIELD(ls_report, holders, VECTOR), RECORDS(ls_holder, holder)},
    {FIELD(ls_report, areas, VECTOR), RECORDS(ls_area, area)},
    {FIELD(ls_report, size_classes, VECTOR), RECORDS(ls_size_class, size_class)},
    {FIELD(ls_report, timeline, VECTOR), RECORDS(ls_sample, sample)},
    {FIELD(ls_report, resident, VECTOR), RECORDS(ls_resident_row, resident_row), .optional = true},
    {0},
};

struct ls_list ls_field_list(const struct ls_field *field, const char *record)
{
    struct ls_list list;
    if (field->type == LS_FIELD_VECTOR) {
        memcpy(&list, record + field->offset, sizeof list);
    } else {
        memcpy(&list.items, record + field->offset, sizeof list.items);
        list.count = *(const uint32_t *)(record + field->count_offset);
    }
    return list;
}

void ls_field_set_list(const struct ls_field *field, char *record, struct ls_list list)
{
    if (field->type == LS_FIELD_VECTOR) {
        LS_VECTOR(char) vector = {list.items, list.count, list.count};
        memcpy(record + field->offset, &vector, sizeof vector);
    } else {
        memcpy(record + field->offset, &list.items, sizeof list.items);
        *(uint32_t *)(record + field->count_offset) = (uint32_t)list.count;
    }
}
