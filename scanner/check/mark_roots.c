#include "scanner/roots/scan.h"

struct feeder {
    struct ls_scan *scan;
    struct ls_heap *heap;
    struct ls_marker *marker;
    const struct ls_root_span *span;
    uint32_t origin, label;
};

static void feed_word(void *context, uintptr_t word, uintptr_t at)
{
    struct feeder *feeder = context;
    struct ls_trail *trail = feeder->scan->marking.trail;
    if (trail) {
        /* Names cost time, so only words that keep a block get one. */
        struct ls_place place;
        if (!ls_heap_find(feeder->heap, word, &place) &&
            !ls_heap_find_empty_array(feeder->heap, word, &place))
            return;
        uint64_t offset;
        uint32_t origin = ls_origin_of(&feeder->scan->origins, feeder->span, at, &offset);
        if (offset != LS_NO_OFFSET)
            feeder->label = ls_trail_start_part(trail, origin,
                                                ls_heap_block(feeder->heap, place).stack, offset);
        else if (origin != feeder->origin || !feeder->label)
            feeder->label = ls_trail_start(trail, origin);
        feeder->origin = origin;
    }
    ls_marker_add(feeder->marker, word, feeder->label);
}

static void feed_span(struct feeder *feeder, const struct ls_root_span *span)
{
    feeder->span = span;
    if (span->kind == LS_ROOT_REGISTERS)
        ls_heap_scan_words(feeder->heap, (const uintptr_t *)span->range.start,
                           (span->range.end - span->range.start) / sizeof(uintptr_t), feed_word,
                           feeder);
    else
        ls_heap_scan(feeder->heap, span->range, feed_word, feeder);
}

static void feed_block(void *context, struct ls_place place, const struct ls_block *block)
{
    (void)place;
    struct feeder *feeder = context;
    const char *reason = feeder->scan->keeps_itself(block);
    if (reason) {
        struct ls_root_span span = {.kind = LS_ROOT_OTHER, .name = reason};
        feeder->span = &span;
        feed_word(feeder, block->address, 0);
        feeder->span = NULL;
    }
}

/* A module's TLS may lie in a block. To name its variables, that is scanned as a root itself. */
static void add_dynamic_tls(struct feeder *feeder, struct ls_survey *survey)
{
    LS_FOR_EACH (module, &survey->modules) {
        for (uint32_t i = 0; module->tls_size && i < survey->threads.count; i++) {
            const struct ls_surveyed_thread *thread = &survey->threads.items[i];
            uintptr_t start = ls_thread_module_tls(thread->state->thread_pointer, &module->loaded,
                                                   &survey->readable);
            struct ls_place place;
            if (ls_range_has(thread->memory.tls, start) ||
                !ls_heap_find(feeder->heap, start, &place))
                continue;
            struct ls_block block = ls_heap_block(feeder->heap, place);
            struct ls_range range = {block.address, block.address + block.usable};
            ls_marker_seal(feeder->marker, start);
            LS_PUSH(survey->arena, &survey->spans,
                    (struct ls_root_span){range, LS_ROOT_THREAD_LOCAL, i, ""});
        }
    }
}

bool ls_scan(struct ls_scan *scan, struct ls_survey *survey)
{
    struct ls_heap *heap = &survey->heap;
    scan->origins = (struct ls_origins){.survey = survey};
    if (scan->marking.trail && !ls_trail_open(scan->marking.trail, heap, survey->arena))
        return false;
    struct feeder feeder = {scan, heap, ls_marker_open(heap, scan->marking, survey->arena),
                            NULL, 0,    0};
    if (!feeder.marker)
        return false;

    LS_FOR_EACH (leftover, &survey->idle.leftovers)
        ls_marker_seal(feeder.marker, *leftover);
    if (scan->marking.trail && (survey->subject->root_kinds >> LS_ROOT_THREAD_LOCAL & 1))
        add_dynamic_tls(&feeder, survey);
    LS_FOR_EACH (span, &survey->spans)
        feed_span(&feeder, span);
    ls_marker_run(feeder.marker);
    ls_heap_each_block(heap, true, feed_block, &feeder);
    ls_marker_run(feeder.marker);
    if (!ls_marker_close(feeder.marker))
        return false;

    ls_leaks_collect(&scan->leaks, heap, survey->arena);
    return !survey->arena->failed;
}
