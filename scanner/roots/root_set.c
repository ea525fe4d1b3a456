/* Every written page is a root unless it is known to be something else. That errs towards a
 * missed leak, never a false one, whatever call mapped the page. */
#include "scanner/roots/survey.h"

#include <string.h>

#include "scanner/base/file.h"
#include "scanner/base/memory.h"
#include "scanner/base/system.h"
#include "scanner/libc/allocator.h"

enum { MOST_BYTES_TO_FETCH = 64 << 20 };

void ls_survey_add(struct ls_survey *survey, struct ls_root_span span)
{
    if (span.range.start < span.range.end && (survey->subject->root_kinds >> span.kind & 1))
        LS_PUSH(survey->arena, &survey->spans, span);
}

static void add_all(ls_ranges *set, struct ls_arena *arena, const ls_ranges *more)
{
    LS_FOR_EACH (range, more)
        ls_ranges_add(set, arena, *range);
    ls_ranges_sort(set);
}

static void add_shared_file_pages(void *context, struct ls_range range)
{
    struct ls_survey *survey = context;
    ls_ranges_add(&survey->readable, survey->arena, range);
    ls_ranges_add(&survey->pages.shared, survey->arena, range);
}

/* A shared file is read only where it was registered, and its pages exist. */
static void add_registered_file(void *context, struct ls_range range)
{
    ls_pages_in_memory(range, add_shared_file_pages, context);
}

/* Brings back the pages that have gone to the disk, as far as the file goes. */
static void fetch_pages(void *context, struct ls_range range)
{
    size_t *room = context;
    for (uintptr_t at = ls_align_down(range.start, ls_page_size());
         at < range.end && *room && ls_is_readable(at); at += ls_page_size())
        *room -= ls_page_size();
}

static bool is_shared_file(const struct ls_mapping *mapping)
{
    return mapping->kind == LS_MAPPING_FOREIGN && *mapping->name == '/' &&
           strncmp(mapping->name, "/dev/", 5) != 0;
}

static void find_readable(struct ls_survey *survey)
{
    size_t room = MOST_BYTES_TO_FETCH;
    LS_FOR_EACH (mapping, &survey->subject->mappings) {
        if (mapping->readable && is_shared_file(mapping))
            ls_ranges_inside(&survey->subject->registered, mapping->range, fetch_pages, &room);
        if (mapping->readable && mapping->kind != LS_MAPPING_FOREIGN)
            ls_ranges_add(&survey->readable, survey->arena, mapping->range);
        else if (mapping->readable)
            ls_ranges_inside(&survey->subject->registered, mapping->range, add_registered_file,
                             survey);
    }
    ls_ranges_sort(&survey->pages.shared);
}

static void find_heaps(struct ls_survey *survey)
{
    const struct ls_subject *subject = survey->subject;
    ls_ranges undecided = {0};
    LS_FOR_EACH (mapping, &subject->mappings)
        if (mapping->kind == LS_MAPPING_BREAK)
            ls_ranges_add_outside(&survey->heaps, survey->arena, &subject->taken_by_sbrk,
                                  mapping->range);
    add_all(&survey->heaps, survey->arena, &subject->allocator_mappings);

    /* Large blocks have mappings of their own, and an allocator may map in ways that we miss. */
    LS_FOR_EACH (mapping, &subject->mappings)
        if (mapping->readable && mapping->kind != LS_MAPPING_BREAK)
            ls_ranges_add_outside(&undecided, survey->arena, &survey->heaps, mapping->range);
    LS_FOR_EACH (range, &undecided)
        ls_heap_add_pages(&survey->heap, *range, &survey->heaps, survey->arena);
    ls_ranges_sort(&survey->heaps);
}

struct pattern {
    struct ls_survey *survey;
    struct ls_root_span span;
};

static void add_piece(void *context, struct ls_range range)
{
    struct pattern *pattern = context;
    pattern->span.range = range;
    ls_survey_add(pattern->survey, pattern->span);
}

/* Asked however short the range: a file's page that was never written may not even exist. */
static void add_written(void *context, struct ls_range range)
{
    ls_pages_written(&((struct pattern *)context)->survey->pages, range, add_piece, context);
}

static bool is_code_or_constant(const struct ls_survey *survey, const struct ls_mapping *mapping)
{
    if (mapping->kind != LS_MAPPING_FILE || mapping->writable)
        return false;
    LS_FOR_EACH (module, &survey->modules)
        if (ls_range_has(module->span, mapping->range.end - 1))
            return true;
    return false;
}

static const char *name_of(const struct ls_mapping *mapping)
{
    if (mapping->kind == LS_MAPPING_BREAK)
        return "memory from sbrk";
    return *mapping->name ? mapping->name : "anonymous memory";
}

static void add_mappings(struct ls_survey *survey)
{
    LS_FOR_EACH (mapping, &survey->subject->mappings) {
        if (!mapping->readable || mapping->kind == LS_MAPPING_FOREIGN ||
            mapping->kind == LS_MAPPING_MAIN_STACK || is_code_or_constant(survey, mapping))
            continue;
        struct pattern pattern = {survey, {.kind = LS_ROOT_MAPPING, .name = name_of(mapping)}};
        ls_ranges_outside(&survey->accounted, mapping->range, add_written, &pattern);
    }
}

static void add_registered(struct ls_survey *survey)
{
    struct pattern pattern = {survey, {.kind = LS_ROOT_REGISTERED, .name = ""}};
    LS_FOR_EACH (range, &survey->subject->registered)
        ls_ranges_inside(&survey->readable, *range, add_written, &pattern);
}

static void add_words(struct ls_survey *survey, const uintptr_t *words, size_t count,
                      const char *name)
{
    struct ls_range range = {(uintptr_t)words, (uintptr_t)words + count * sizeof *words};
    /* They lie in memory that may be newer than the list of mappings. */
    ls_ranges_add(&survey->view.readable, survey->arena, range);
    ls_survey_add(survey, (struct ls_root_span){range, LS_ROOT_OTHER, 0, name});
}

bool ls_survey_open(struct ls_survey *survey, const struct ls_subject *subject,
                    struct ls_arena *arena)
{
    *survey = (struct ls_survey){.subject = subject, .arena = arena};
    struct ls_range range;
    for (size_t cursor = 0; ls_memory_next_mapping(&cursor, &range);)
        ls_ranges_add(&survey->own, arena, range);
    ls_ranges_add(&survey->own, arena, subject->own_stack);
    ls_ranges_sort(&survey->own);
    ls_pages_open(&survey->pages, &subject->mappings, arena);
    find_readable(survey);

    struct ls_address_space space = {&subject->mappings, &survey->readable};
    survey->knows_system_allocator = ls_system_allocator_memory(
        subject->table, space, &survey->never_roots, &survey->heaps, arena);
    ls_survey_modules(survey);
    ls_survey_threads(survey);
    add_all(&survey->never_roots, arena, &subject->own_variables);

    survey->view = (struct ls_memory_view){.written = ls_pages_written, .source = &survey->pages};
    LS_FOR_EACH (readable, &survey->readable)
        ls_ranges_add_outside(&survey->view.readable, arena, &survey->never_roots, *readable);
    add_words(survey, survey->idle.in_flight.items, survey->idle.in_flight.count,
              "a thread's argument or result");
    add_words(survey, subject->signal_stacks.items, subject->signal_stacks.count,
              "an installed signal stack");
    ls_ranges_sort(&survey->view.readable);
    if (!ls_heap_open(&survey->heap, subject->table, &survey->view, arena))
        return false;
    survey->heap.unaligned = subject->unaligned;
    survey->heap.tight_arrays = subject->tight_arrays;
    if (subject->tagged_pointers)
        ls_heap_allow_tags(&survey->heap);

    find_heaps(survey);
    add_all(&survey->accounted, arena, &survey->own);
    add_all(&survey->accounted, arena, &survey->stacks);
    add_all(&survey->accounted, arena, &survey->heaps);
    add_mappings(survey);
    add_registered(survey);
    return !arena->failed;
}

void ls_survey_close(struct ls_survey *survey)
{
    ls_pages_close(&survey->pages);
    LS_FOR_EACH (module, &survey->modules)
        if (!module->image.loaded)
            ls_file_unmap(&module->image.bytes);
}
