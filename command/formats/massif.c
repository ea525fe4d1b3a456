/* Massif's format, for ms_print and massif-visualizer. */
#include <inttypes.h>

#include "command/analysis/call_tree.h"
#include "command/base/console.h"
#include "command/formats/exports.h"
#include "scanner/names/function_names.h"

/* The format repeats every caller, indented, under every line and in every snapshot: 100,000 deep
 * stacks would make gigabytes. Past this many frames in a snapshot, callers below a thousandth of
 * the heap are summed up. Massif itself does that below a hundredth. */
enum { MOST_FRAMES_IN_FULL = 250000, SMALL_BRANCH = 1000 };

struct massif {
    const struct ls_request *request;
    struct ls_places places;
    const char **labels;
    size_t snapshots;
    int64_t time;
};

/* Readers drop a line from '#' on, which would cut C++'s "{lambda()#1}" short. */
static const char *uncommented(struct ls_arena *arena, const char *text)
{
    return ls_without(arena, text, '#', "\uff03");
}

static const char **place_labels(const struct ls_places *places)
{
    struct ls_arena *arena = places->arena;
    const char **labels = LS_MUST_NEW(arena, const char *, places->places.count);
    uint64_t *addresses = LS_MUST_NEW(arena, uint64_t, places->places.count);
    for (size_t i = places->report->frames.count; i-- > 0;)
        LS_FOR_EACH (place, &places->of_frame[i])
            addresses[*place] = places->report->frames.items[i].offset;
    for (size_t i = 0; i < places->places.count; i++) {
        const struct ls_code_place *place = &places->places.items[i];
        const struct ls_function *function = &places->functions.items[place->function];
        const char *where = "";
        if (*function->file)
            where = ls_arena_format(arena, " (%s:%u)", ls_file_name(function->file), place->line);
        else if (*function->origin)
            where = ls_arena_format(arena, " (in %s)", function->origin);
        labels[i] = uncommented(arena, ls_arena_format(arena, "0x%" PRIx64 ": %s%s", addresses[i],
                                                       function->name, where));
    }
    return labels;
}

/* `least_caller` is the least weight shown beyond the lines that call the allocator. */
static void write_tree(const struct massif *massif, struct ls_call_tree *tree,
                       uint64_t least_caller)
{
    struct ls_output *out = massif->request->out;
    for (struct ls_node node; !out->error && ls_call_tree_next(tree, &node);) {
        tree->least_weight = least_caller;
        ls_print(out, "%*sn%zu: %" PRId64 " ", (int)node.depth, "", node.children,
                 node.total.value);
        if (node.hidden)
            ls_print(out, "in %zu place%s below massif's threshold\n", node.hidden,
                     node.hidden > 1 ? "s, all" : ",");
        else if (node.depth)
            ls_print(out, "%s\n", massif->labels[node.step]);
        else
            ls_write_text(out, "(heap allocation functions) malloc/new/new[], --alloc-fns, etc.\n");
    }
}

static int64_t at_least(int64_t value, int64_t least)
{
    return value < least ? least : value;
}

static void write_snapshot(struct massif *massif, const struct ls_sample *sample, int64_t time)
{
    const struct ls_request *request = massif->request;
    struct ls_arena scratch = {0};
    struct ls_call_tree tree = {.arena = &scratch};
    struct ls_scale scale = {.request = request};
    size_t frames = 0;
    LS_FOR_EACH (entry, &sample->stacks) {
        if (entry->live.bytes <= 0)
            continue;
        struct ls_path path = {
            .steps = ls_stack_places(&massif->places, &request->report->stacks.items[entry->stack]),
            .cost = ls_cost_of(ls_metric_named("live-bytes"), entry->live)};
        ls_cost_add(&scale.total, path.cost);
        frames += path.steps.count;
        ls_call_tree_add(&tree, path, false);
    }
    tree.least_weight = ls_scale_least_weight(&scale);
    uint64_t least_caller = tree.least_weight;
    if (request->threshold == 0 && frames > MOST_FRAMES_IN_FULL)
        least_caller = scale.total.weight / SMALL_BRANCH;

    /* ms_print dies on time that runs backwards and on a tree that is larger than its heap. */
    massif->time = at_least(time, massif->time);
    const char *kind = sample->detailed ? "detailed" : "empty";
    ls_print(request->out,
             "#-----------\nsnapshot=%zu\n#-----------\ntime=%" PRId64 "\nmem_heap_B=%" PRId64
             "\nmem_heap_extra_B=%" PRId64 "\nmem_stacks_B=%" PRId64 "\nheap_tree=%s\n",
             massif->snapshots++, massif->time, at_least(sample->useful.bytes, scale.total.value),
             at_least(sample->overhead, 0), at_least(sample->stack_bytes, 0),
             sample->peak ? "peak" : kind);
    if (sample->detailed || sample->peak)
        write_tree(massif, &tree, least_caller);
    ls_arena_release(&scratch);
}

/* A snapshot made of the stacks' own figures, those of one sign only. */
static void write_metric(struct massif *massif, const struct ls_metric *metric, int sign, bool peak)
{
    const struct ls_report *report = massif->request->report;
    struct ls_sample sample = {.detailed = true, .peak = peak};
    for (uint32_t i = 0; i < report->stacks.count; i++) {
        int64_t bytes = sign * ls_metric_amount(metric, &report->stacks.items[i]).bytes;
        LS_MUST_PUSH(massif->request->arena, &sample.stacks,
                     (struct ls_stack_amount){i, {.bytes = bytes}});
    }
    write_snapshot(massif, &sample, (int64_t)massif->snapshots);
}

static void write_header(const struct ls_request *request, const char *description, bool by_bytes)
{
    const struct ls_report *report = request->report;
    const char *command = *report->command ? report->command : report->program;
    ls_print(request->out, "desc: leakscan: %s\ncmd: %s\ntime_unit: %s\n", description,
             uncommented(request->arena, ls_printable(request->arena, command)),
             by_bytes ? "B" : "ms");
}

const char *ls_write_massif(const struct ls_request *request)
{
    ls_warn_of_problems(request->report);
    const struct ls_report *report = request->report;
    const struct ls_metric *metric = request->metric;
    struct massif massif = {request, .places = ls_places_of(report, request->arena)};
    massif.labels = place_labels(&massif.places);
    /* The timeline is of live memory, and has the peak in it. */
    bool fits_timeline = metric->totals & (1U << LS_LIVE | 1U << LS_PEAK);

    if (report->is_difference) {
        write_header(request, "snapshot 0 is what shrank, snapshot 1 what grew", false);
        write_metric(&massif, metric, -1, false);
        write_metric(&massif, metric, 1, true);
    } else if (report->timeline.count && fits_timeline) {
        write_header(request, "the heap over time", report->timeline_by_bytes);
        LS_FOR_EACH (sample, &report->timeline)
            write_snapshot(&massif, sample,
                           report->timeline_by_bytes ? sample->allocated_bytes
                                                     : sample->milliseconds);
    } else {
        if (report->profiled && fits_timeline)
            ls_say("merge leaves timelines out, so this is one snapshot of %s", metric->name);
        write_header(request,
                     ls_arena_format(request->arena, "%s at the check%s", metric->name,
                                     report->profiled ? "" : "; profile=1 records a timeline"),
                     false);
        write_metric(&massif, metric, 1, true);
    }
    return NULL;
}
