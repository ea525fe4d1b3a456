/* Every written page is a root unless it is known to be something else. That errs towards a
 * missed leak, never a false one, whatever call mapped the page. */
#include "scanner/roots/root_set.h"

#include "scanner/libc/allocator.h"
#include "scanner/libc/heap_walk.h"

enum { TAG_BITS = 16, SIGNATURE_BITS = 17 };

struct pattern {
    struct ls_root_set *roots;
    struct ls_root_span span;
};

static void add_uncarved(void *context, struct ls_range range)
{
    struct pattern *pattern = context;
    pattern->span.range = range;
    LS_PUSH(pattern->roots->arena, &pattern->roots->spans, pattern->span);
}

void ls_root_set_add(struct ls_root_set *roots, struct ls_root_span span)
{
    if (span.range.start < span.range.end && (roots->options.kinds >> span.kind & 1))
        ls_ranges_outside(&roots->subject->carved, span.range, add_uncarved,
                          &(struct pattern){roots, span});
}

static void add_all(ls_ranges *set, struct ls_arena *arena, const ls_ranges *more)
{
    LS_FOR_EACH (range, more)
        ls_ranges_add(set, arena, *range);
    ls_ranges_sort(set);
}

static void find_heaps(struct ls_root_set *roots)
{
    const struct ls_subject *subject = roots->subject;
    ls_ranges undecided = {0}, with_blocks = {0}, carved_pages = {0};
    LS_FOR_EACH (mapping, &subject->mappings)
        if (mapping->kind == LS_MAPPING_BREAK)
            ls_ranges_add_outside(&roots->heaps, roots->arena, &subject->taken_by_sbrk,
                                  mapping->range);
    add_all(&roots->heaps, roots->arena, &subject->allocator_mappings);

    /* Large blocks have mappings of their own, and an allocator may map in ways that we miss. */
    LS_FOR_EACH (mapping, &subject->mappings)
        if (mapping->readable && mapping->kind != LS_MAPPING_BREAK)
            ls_ranges_add_outside(&undecided, roots->arena, &roots->heaps, mapping->range);
    LS_FOR_EACH (range, &undecided)
        ls_heap_add_pages(&roots->heap, *range, &with_blocks, roots->arena);
    LS_FOR_EACH (range, &subject->carved)
        ls_ranges_add(&carved_pages, roots->arena,
                      (struct ls_range){ls_align_down(range->start, subject->page_size),
                                        ls_align_up(range->end, subject->page_size)});
    ls_ranges_sort(&carved_pages);
    LS_FOR_EACH (range, &with_blocks)
        ls_ranges_add_outside(&roots->heaps, roots->arena, &carved_pages, *range);
    ls_ranges_sort(&roots->heaps);
}

static void add_piece(void *context, struct ls_range range)
{
    struct pattern *pattern = context;
    pattern->span.range = range;
    ls_root_set_add(pattern->roots, pattern->span);
}

/* Asked however short the range: a file's page that was never written may not even exist. */
static void add_written(void *context, struct ls_range range)
{
    const struct ls_page_source *pages = &((struct pattern *)context)->roots->subject->pages;
    if (pages->written)
        pages->written(pages->written_source, range, add_piece, context);
    else
        add_piece(context, range);
}

static bool is_code_or_constant(const struct ls_root_set *roots, const struct ls_mapping *mapping)
{
    if (mapping->kind != LS_MAPPING_FILE || mapping->writable)
        return false;
    LS_FOR_EACH (module, &roots->modules)
        if (ls_range_has(module->span, mapping->range.end - 1) &&
            ls_image_part(&module->source->image, mapping->range).end)
            return true;
    return false;
}

static const char *name_of(const struct ls_mapping *mapping)
{
    if (mapping->kind == LS_MAPPING_BREAK)
        return "memory from sbrk";
    return *mapping->name ? mapping->name : "anonymous memory";
}

static void add_mappings(struct ls_root_set *roots)
{
    LS_FOR_EACH (mapping, &roots->subject->mappings) {
        if (!mapping->readable || mapping->kind == LS_MAPPING_FOREIGN ||
            (mapping->kind == LS_MAPPING_MAIN_STACK && roots->subject->libc) ||
            is_code_or_constant(roots, mapping))
            continue;
        struct pattern pattern = {roots,
                                  {.kind = LS_ROOT_MAPPING,
                                   .name = name_of(mapping),
                                   .form = mapping->executable ? LS_SPAN_CODE : LS_SPAN_WORDS}};
        ls_ranges_outside(&roots->accounted, mapping->range, add_written, &pattern);
    }
}

static void add_registered(struct ls_root_set *roots)
{
    struct pattern pattern = {roots, {.kind = LS_ROOT_REGISTERED, .name = ""}};
    LS_FOR_EACH (range, &roots->subject->registered)
        ls_space_inside(&roots->subject->memory, *range, add_written, &pattern);
}

static void add_held(struct ls_root_set *roots, struct ls_held_words held)
{
    struct ls_range range = {(uintptr_t)held.words,
                             (uintptr_t)held.words + held.count * sizeof *held.words};
    ls_root_set_add(roots,
                    (struct ls_root_span){range, LS_ROOT_OTHER, 0, held.holder, LS_SPAN_AT_HAND});
}

static void skip_chunk(void *context, const struct ls_chunk *chunk)
{
    (void)context;
    (void)chunk;
}

/* Should the walk fail, freed blocks count as roots, which can only hide a leak. */
static void find_system_allocator(struct ls_root_set *roots)
{
    const struct ls_subject *subject = roots->subject;
    struct ls_address_space space = ls_subject_space(subject);
    roots->knows_system_allocator = ls_system_allocator_memory(
        subject->blocks.table, space, &roots->never_roots, &roots->heaps, roots->arena);

    struct ls_heap_walk walk = {.space = &subject->memory,
                                .mappings = &subject->mappings,
                                .page_size = subject->page_size,
                                .libc = ls_system_allocator_to_walk(&roots->never_roots, space),
                                .thread_locals = &(ls_ranges){0},
                                .written = subject->pages.written,
                                .source = subject->pages.written_source,
                                .visit = skip_chunk};
    if (walk.libc.end && !ls_heap_walk(&walk, roots->arena))
        add_all(&roots->heaps, roots->arena, &walk.memory);
}

static bool open_heap(struct ls_root_set *roots)
{
    const struct ls_subject *subject = roots->subject;
    add_all(&roots->never_roots, roots->arena, &subject->own_variables);
    add_all(&roots->never_roots, roots->arena, &subject->unread);
    roots->view = (struct ls_memory_view){.written = subject->pages.written,
                                          .source = subject->pages.written_source,
                                          .digest = subject->digest};
    ls_space_without(&roots->view.readable, roots->arena, &subject->memory, &roots->never_roots);
    if (!ls_heap_open(&roots->heap, subject->blocks.table, &roots->view, roots->arena))
        return false;
    roots->heap.unaligned = roots->options.unaligned;
    roots->heap.tight_arrays = subject->blocks.tight_arrays;
    if (subject->tagged_pointers || !roots->options.untagged)
        ls_heap_allow_tags(&roots->heap, subject->tagged_pointers ? SIGNATURE_BITS : TAG_BITS);
    return true;
}

bool ls_root_set_find(struct ls_root_set *roots, const struct ls_subject *subject,
                      struct ls_root_options options, struct ls_arena *arena)
{
    *roots = (struct ls_root_set){.subject = subject, .options = options, .arena = arena};
    if (subject->libc)
        find_system_allocator(roots);
    ls_root_set_add_modules(roots);
    ls_root_set_add_threads(roots);
    add_held(roots,
             (struct ls_held_words){"a thread's argument or result", roots->idle.in_flight.items,
                                    roots->idle.in_flight.count});
    LS_FOR_EACH (held, &subject->held)
        add_held(roots, *held);
    if (!open_heap(roots))
        return false;

    find_heaps(roots);
    add_all(&roots->accounted, arena, &subject->own_memory);
    add_all(&roots->accounted, arena, &roots->stacks);
    add_all(&roots->accounted, arena, &roots->heaps);
    add_mappings(roots);
    add_registered(roots);
    return !arena->failed;
}

uintptr_t ls_root_set_tls(const struct ls_root_set *roots, uintptr_t thread_pointer,
                          const struct ls_module_roots *module)
{
    return module->tls_size && roots->subject->libc
               ? ls_thread_module_tls(thread_pointer, &module->source->loaded,
                                      ls_subject_space(roots->subject))
               : 0;
}
