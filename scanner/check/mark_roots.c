/* Feeds the roots to the marker. */
#include "scanner/check/stages.h"
#include "scanner/mark/owners.h"

struct feeder {
    struct ls_check *check;
    struct ls_paths *paths; /* May be NULL. */
    struct ls_heap *heap;
    struct ls_marker *marker;
    const struct ls_root_span *span;
    uint32_t origin, label;
};

static void feed_word(void *context, uintptr_t word, uintptr_t at)
{
    struct feeder *feeder = context;
    struct ls_paths *paths = feeder->paths;
    if (paths) {
        /* Names cost time, so only words that keep a block get one. */
        struct ls_place place;
        if (!ls_heap_find(feeder->heap, word, &place) &&
            !ls_heap_find_empty_array(feeder->heap, word, &place))
            return;
        uint64_t offset;
        uint32_t origin = ls_origin_of(&feeder->check->origins, feeder->span, at, &offset);
        if (offset != LS_NO_OFFSET)
            feeder->label = ls_paths_start_part(paths, origin,
                                                ls_heap_block(feeder->heap, place).stack, offset);
        else if (origin != feeder->origin || !feeder->label)
            feeder->label = ls_paths_start(paths, origin);
        feeder->origin = origin;
    }
    ls_marker_add(feeder->marker, word, feeder->label);
}

static void feed_span(struct feeder *feeder, const struct ls_root_span *span)
{
    feeder->span = span;
    if (span->form == LS_SPAN_AT_HAND)
        ls_heap_scan_words(feeder->heap, (const uintptr_t *)span->range.start,
                           (span->range.end - span->range.start) / sizeof(uintptr_t),
                           span->range.start, feed_word, feeder);
    else if (span->form == LS_SPAN_CODE)
        ls_heap_scan_bytes(feeder->heap, span->range, feed_word, feeder);
    else
        ls_heap_scan(feeder->heap, span->range, feed_word, feeder);
}

static void feed_block(void *context, struct ls_place place, const struct ls_block *block)
{
    (void)place;
    struct feeder *feeder = context;
    const struct ls_block_source *source = &feeder->check->subject->blocks;
    const char *reason = source->keeps_itself(source->context, block);
    if (!reason && feeder->check->subject->tagged_pointers &&
        ls_is_complemented_owner(feeder->heap, block))
        reason = "a dispatch source or channel";
    if (reason) {
        struct ls_root_span span = {.kind = LS_ROOT_OTHER, .name = reason};
        feeder->span = &span;
        feed_word(feeder, block->address, 0);
        feeder->span = NULL;
    }
}

/* A module's TLS may lie in a block. To name its variables, that is scanned as a root itself. */
static void add_dynamic_tls(struct feeder *feeder, struct ls_root_set *roots)
{
    LS_FOR_EACH (module, &roots->modules) {
        for (uint32_t i = 0; module->tls_size && i < roots->threads.count; i++) {
            const struct ls_thread_roots *thread = &roots->threads.items[i];
            uintptr_t start = ls_root_set_tls(roots, thread->state->thread_pointer, module);
            struct ls_place place;
            if (ls_range_has(thread->memory.tls, start) ||
                !ls_heap_find(feeder->heap, start, &place))
                continue;
            struct ls_block block = ls_heap_block(feeder->heap, place);
            struct ls_range range = {block.address, block.address + block.usable};
            ls_marker_seal(feeder->marker, start);
            LS_PUSH(roots->arena, &roots->spans,
                    (struct ls_root_span){range, LS_ROOT_THREAD_LOCAL, i, "", LS_SPAN_WORDS});
        }
    }
}

static bool mark(struct ls_check *check, struct ls_paths *paths)
{
    struct ls_root_set *roots = &check->roots;
    struct ls_marker_settings settings = {paths, check->options->parallel, check->options->threads};
    struct feeder feeder = {.check = check,
                            .paths = paths,
                            .heap = &roots->heap,
                            .marker = ls_marker_open(&roots->heap, settings, check->arena)};
    if (!feeder.marker)
        return false;
    LS_FOR_EACH (leftover, &roots->idle.leftovers)
        ls_marker_seal(feeder.marker, *leftover);
    if (paths && (roots->options.kinds >> LS_ROOT_THREAD_LOCAL & 1))
        add_dynamic_tls(&feeder, roots);
    LS_FOR_EACH (span, &roots->spans)
        feed_span(&feeder, span);
    ls_marker_run(feeder.marker);
    if (check->subject->blocks.keeps_itself)
        ls_heap_each_block(&roots->heap, true, feed_block, &feeder);
    ls_marker_run(feeder.marker);
    return ls_marker_close(feeder.marker);
}

bool ls_check_mark(struct ls_check *check)
{
    struct ls_paths *paths = check->options->inventory ? &check->paths : NULL;
    check->origins = (struct ls_origins){.roots = &check->roots};
    if ((!paths || ls_paths_open(paths, &check->roots.heap, check->arena)) && mark(check, paths))
        ls_leaks_collect(&check->leaks, &check->roots.heap, check->arena);
    else
        check->arena->failed = true;
    return !check->arena->failed;
}
