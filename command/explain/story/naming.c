#include "command/explain/story/naming.h"

#include <inttypes.h>
#include <string.h>

#include "command/base/must.h"
#include "command/match/identity.h"
#include "command/symbols/debug_info.h"
#include "command/symbols/demangle.h"
#include "command/symbols/symbolize.h"
#include "scanner/names/function_names.h"

static uint32_t module_index(struct ls_namer *namer, const struct ls_module *module)
{
    struct ls_report *report = namer->report;
    if (!module)
        return LS_NONE;
    uint32_t index =
        ls_must_intern(&namer->modules, namer->arena, ls_module_key(module), report->modules.count);
    if (index == report->modules.count)
        LS_MUST_PUSH(namer->arena, &report->modules, *module);
    return index;
}

static uint32_t frame_index(struct ls_namer *namer, struct ls_frame frame)
{
    struct ls_report *report = namer->report;
    uint32_t index = ls_must_intern(&namer->frames, namer->arena, ls_frame_key(report, &frame),
                                    report->frames.count);
    if (index == report->frames.count)
        LS_MUST_PUSH(namer->arena, &report->frames, frame);
    return index;
}

static uint32_t spot_index(struct ls_namer *namer, struct ls_spot spot)
{
    return frame_index(namer, (struct ls_frame){.module = module_index(namer, spot.module),
                                                .offset = spot.offset});
}

static uint32_t hook_index(struct ls_namer *namer, const char *name)
{
    struct ls_symbol *symbol = LS_MUST_NEW(namer->arena, struct ls_symbol, 1);
    *symbol = (struct ls_symbol){name, "", "", 0};
    return frame_index(
        namer, (struct ls_frame){
                   .module = LS_NONE, .is_hook = true, .symbols = symbol, .symbol_count = 1});
}

const struct ls_frame *ls_namer_frame(struct ls_namer *namer, struct ls_spot spot)
{
    uint32_t index = spot_index(namer, spot);
    return &namer->report->frames.items[index];
}

static const char *outer_function(struct ls_namer *namer, struct ls_spot spot)
{
    const struct ls_frame *frame = ls_namer_frame(namer, spot);
    return frame->symbol_count ? frame->symbols[frame->symbol_count - 1].function : "";
}

/* A compiler moves the rare parts of a function elsewhere, and jumps to them as to a callee. */
static bool is_same_function(struct ls_namer *namer, struct ls_spot a, struct ls_spot b)
{
    const char *first = outer_function(namer, a), *second = outer_function(namer, b);
    size_t length = ls_name_length_without_suffix(first);
    return length && length == ls_name_length_without_suffix(second) &&
           !memcmp(first, second, length);
}

struct ls_stack ls_namer_stack(struct ls_namer *namer, const struct ls_seen_stack *seen)
{
    struct ls_stack stack = {.frames = LS_MUST_NEW(namer->arena, uint32_t, seen->depth + 1)};
    uint32_t most = (uint32_t)ls_max(namer->report->max_frames, LS_COUNT_OF(seen->spots) / 4),
             at = 0;
    if (seen->hook && *seen->hook)
        stack.frames[stack.depth++] = hook_index(namer, seen->hook);
    for (; at < seen->depth && stack.depth < most; at++)
        if (!at || !seen->spots[at].is_inferred ||
            !is_same_function(namer, seen->spots[at - 1], seen->spots[at]))
            stack.frames[stack.depth++] = spot_index(namer, seen->spots[at]);
    stack.cut = seen->cut || at < seen->depth;
    return stack;
}

static void add_stack(struct ls_namer *namer, const struct ls_seen_stack *seen)
{
    if (seen->hook && *seen->hook)
        hook_index(namer, seen->hook);
    for (uint32_t at = 0; at < seen->depth; at++)
        spot_index(namer, seen->spots[at]);
}

static bool is_code(const struct ls_seen_holder *holder)
{
    return holder->spot.module &&
           (holder->kind == LS_HELD_IN_LOCAL || holder->kind == LS_HELD_AS_THREAD_ARGUMENT);
}

static void add_loss(struct ls_namer *namer, const struct ls_loss *loss)
{
    if (!loss->is_known)
        return;
    add_stack(namer, &loss->stack);
    add_stack(namer, &loss->holder.allocation);
    if (is_code(&loss->holder))
        spot_index(namer, loss->holder.spot);
    const struct ls_spot places[] = {loss->function, loss->first_handled, loss->last_handled};
    for (size_t at = 0; at < LS_COUNT_OF(places); at++)
        if (places[at].module)
            spot_index(namer, places[at]);
    for (uint32_t at = 0; at < loss->step_count; at++)
        spot_index(namer, loss->steps[at]);
}

static void add_sighting(struct ls_namer *namer, const struct ls_sighting *sighting)
{
    add_loss(namer, &sighting->stored);
    add_loss(namer, &sighting->local);
    add_stack(namer, &sighting->storing);
    add_stack(namer, &sighting->last_use);
    LS_FOR_EACH (count, &sighting->counts) {
        add_stack(namer, &count->holder.allocation);
        LS_FOR_EACH (tally, &count->tallies)
            add_stack(namer, tally->stack);
    }
}

struct ls_namer ls_namer_open(struct ls_report *report, const struct ls_sighting *const sightings[],
                              size_t count, const char *const debug_folders[],
                              struct ls_arena *arena)
{
    struct ls_namer namer = {.report = report, .debug_folders = debug_folders, .arena = arena};
    for (size_t at = 0; at < report->modules.count; at++)
        ls_must_intern(&namer.modules, arena, ls_module_key(&report->modules.items[at]), at);
    for (size_t at = 0; at < report->frames.count; at++)
        ls_must_intern(&namer.frames, arena, ls_frame_key(report, &report->frames.items[at]), at);
    for (size_t at = 0; at < count; at++)
        if (sightings[at])
            add_sighting(&namer, sightings[at]);
    ls_symbolize_report(report, debug_folders, arena);
    namer.sources = ls_sources_of(report, "/", arena);
    return namer;
}

static const char *short_name(struct ls_namer *namer, const struct ls_symbol *symbol)
{
    struct ls_bytes name = ls_name_identifier(symbol->function);
    return ls_arena_text(namer->arena, (const char *)name.data, name.size);
}

/* The innermost of the functions that are most the user's own, or "". */
static const char *maker_of(struct ls_namer *namer, const struct ls_seen_stack *allocation)
{
    const char *name = "";
    int best = -1;
    for (uint32_t at = 0; at < allocation->depth; at++) {
        uint32_t index = spot_index(namer, allocation->spots[at]);
        const struct ls_frame *frame = &namer->report->frames.items[index];
        for (uint32_t symbol = 0; symbol < frame->symbol_count; symbol++) {
            int rank = (int)namer->sources.of_frame[index][symbol].ownership;
            if (rank > best && *frame->symbols[symbol].function) {
                best = rank;
                name = short_name(namer, &frame->symbols[symbol]);
            }
        }
    }
    return name;
}

static const char *in_block(struct ls_namer *namer, const struct ls_seen_holder *holder)
{
    const char *maker = maker_of(namer, &holder->allocation);
    const char *where =
        holder->spot.offset == LS_UNKNOWN_OFFSET
            ? "in"
            : ls_arena_format(namer->arena, "at offset %" PRIu64 " of", holder->spot.offset);
    return ls_arena_format(namer->arena, "%s a block%s%s", where, *maker ? " from " : "", maker);
}

static const char *in_variable(struct ls_namer *namer, struct ls_spot spot)
{
    struct ls_arena *arena = namer->arena;
    struct ls_debug_search search = ls_debug_search_for(namer->report, namer->debug_folders, arena);
    struct ls_debug_info *info = ls_debug_info_open(spot.module, &search);
    struct ls_lookup found = {.address = spot.offset};
    if (info)
        ls_debug_info_look_up(info, LS_SYMBOL_DATA, (struct ls_lookups){&found, 1, 1});
    const char *name =
        found.name ? ls_demangle(ls_arena_text(arena, found.name, strlen(found.name)), arena)
                   : NULL;
    if (info)
        ls_debug_info_close(info);
    if (!name)
        return ls_arena_format(arena, "in a variable at %s+0x%" PRIx64,
                               ls_file_name(spot.module->path), spot.offset);
    return found.start == spot.offset
               ? ls_arena_format(arena, "in the variable %s", name)
               : ls_arena_format(arena, "at offset %" PRIu64 " of the variable %s",
                                 spot.offset - found.start, name);
}

/* The function that has the frame, and not one that was inlined into it. */
static const char *function_of(struct ls_namer *namer, const struct ls_seen_holder *holder)
{
    const struct ls_frame *frame = is_code(holder) ? ls_namer_frame(namer, holder->spot) : NULL;
    return frame && frame->symbol_count
               ? short_name(namer, &frame->symbols[frame->symbol_count - 1])
               : "";
}

const char *ls_namer_holder(struct ls_namer *namer, const struct ls_seen_holder *holder)
{
    const char *function = function_of(namer, holder);
    switch (holder->kind) {
    case LS_HELD_IN_BLOCK:
        return in_block(namer, holder);
    case LS_HELD_IN_VARIABLE:
        return in_variable(namer, holder->spot);
    case LS_HELD_IN_LOCAL:
        return ls_arena_format(namer->arena, "in a local%s%s", *function ? " of " : "", function);
    case LS_HELD_IN_THREAD_LOCAL:
        return "in a thread-local variable";
    case LS_HELD_AS_THREAD_ARGUMENT:
        return "the argument of a thread";
    case LS_HELD_IN_MAPPING:
        return "in a mapping of the program's";
    default:
        return "";
    }
}
