/* resources=1: streams, mappings and ended threads that the program can no longer name. */
#include "runtime/resources/overlay.h"
#include "runtime/resources/ranges.h"
#include "scanner/base/sort.h"
#include "scanner/libc/stream_lists.h"
#include "scanner/table/listing.h"

static struct ls_block block_of(const struct ls_range_record *record, size_t size)
{
    return (struct ls_block){record->range.start, size,          size,
                             record->stack,       record->flags, record->generation};
}

/* Generated code is reached by jumps, and holds pointers at any byte. */
static bool is_mapped_as_data(const ls_mappings *mappings, struct ls_range range)
{
    size_t next = LS_COUNT_UP_TO(mappings, range.start);
    for (size_t i = next ? next - 1 : mappings->count; i < mappings->count; i++) {
        const struct ls_mapping *mapping = &mappings->items[i];
        if (!ls_range_has(mapping->range, range.start) || mapping->executable)
            return false;
        range.start = mapping->range.end;
        if (range.start >= range.end)
            return true;
    }
    return false;
}

static void note_block(void *found, uintptr_t address)
{
    (void)address;
    *(bool *)found = true;
}

/* The pieces of a mapping are known by one pointer, and a chosen address by none. */
static bool can_be_judged(const struct ls_subject *subject, const struct ls_range_record *mapping)
{
    const ls_ranges *others[] = {&subject->carved, &subject->registered, &subject->own_memory,
                                 &subject->allocator_mappings};
    if (mapping->is_split || mapping->flags & LS_AT_CHOSEN_ADDRESS ||
        !is_mapped_as_data(&subject->mappings, mapping->range))
        return false;
    for (size_t i = 0; i < LS_COUNT_OF(others); i++)
        if (ls_ranges_overlap(others[i], mapping->range))
            return false;
    bool has_block = false;
    ls_table_each_start(&ls_runtime.table, mapping->range, note_block, &has_block);
    return !has_block;
}

static void add_mappings(struct ls_overlay *overlay, const ls_ranges *stacks, ls_ranges *added)
{
    LS_FOR_EACH_NODE (node, &ls_known_ranges.mappings) {
        const struct ls_range_record *mapping = &node->record;
        if (ls_ranges_overlap(stacks, mapping->range) || !can_be_judged(overlay->subject, mapping))
            continue;
        ls_overlay_add(overlay, block_of(mapping, mapping->range.end - mapping->range.start),
                       mapping->range);
        ls_ranges_add(added, overlay->arena, mapping->range);
    }
}

/* The C library's lists point further into a thread's descriptor, so only its first word is the
 * block. What is lost is the whole stack. */
static void add_threads(struct ls_overlay *overlay, const struct ls_idle_threads *idle,
                        ls_ranges *added)
{
    LS_FOR_EACH (thread, &idle->unjoined) {
        const struct ls_range_record *start =
            ls_range_map_find(&ls_known_ranges.threads, thread->handle);
        if (!start || !thread->stack_size)
            continue;
        ls_overlay_add(overlay, block_of(start, sizeof(uintptr_t)),
                       (struct ls_range){thread->handle, thread->handle + thread->stack_size});
        ls_ranges_add(added, overlay->arena,
                      (struct ls_range){thread->handle, thread->handle + sizeof(uintptr_t)});
    }
}

void ls_overlay_add_resources(struct ls_overlay *overlay)
{
    struct ls_subject *subject = overlay->subject;
    struct ls_address_space space = ls_subject_space(subject);
    struct ls_idle_threads idle = {0};
    ls_ranges running = {0}, added = {0};
    LS_FOR_EACH (thread, &subject->threads)
        ls_ranges_add(&running, overlay->arena,
                      ls_thread_memory(thread->thread_pointer, space).tls);
    ls_ranges_sort(&running);
    ls_idle_threads_find(&idle, &running, space, overlay->arena);

    ls_list_stream_links(space, &subject->unread, overlay->arena);
    add_mappings(overlay, &running, &added);
    add_threads(overlay, &idle, &added);
    LS_FOR_EACH (range, &added)
        ls_ranges_add(&subject->carved, overlay->arena, *range);
}
