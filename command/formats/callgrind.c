/* Callgrind's format, for callgrind_annotate and KCachegrind.
 *
 * Both readers take a function's inclusive cost to be the sum of the calls into it. So a stack's
 * cost goes only on the outermost call of each function, and the calls that recur are listed at no
 * cost; and one made-up function calls all the outermost ones, which may be called elsewhere too.
 */
#include <inttypes.h>
#include <string.h>

#include "command/analysis/cost.h"
#include "command/analysis/places.h"
#include "command/formats/exports.h"
#include "scanner/base/sort.h"

/* Each is two events, NAMESize and NAMEBlocks. */
static const struct event {
    const char *name, *meaning;
    struct ls_metric metric;
} all_events[] = {
    {"alloc", "allocated", {.totals = 1U << LS_ALLOCATED, .needs_profile = true}},
    {"free", "freed here", {.totals = 1U << LS_FREED, .needs_profile = true}},
    {"released", "allocated here and freed", {.totals = 1U << LS_RELEASED, .needs_profile = true}},
    {"live", "not yet freed", {.totals = 1U << LS_LIVE}},
    {"leaked", "leaked", {.totals = 1U << LS_DIRECT | 1U << LS_INDIRECT}},
    {"peak", "live at the peak", {.totals = 1U << LS_PEAK, .needs_profile = true}},
};

enum { EVENTS = LS_COUNT_OF(all_events) };

struct costs {
    struct ls_amount of[EVENTS];
};

/* The cost of a place itself, or of its calls to one function. */
struct record {
    uint32_t place, callee; /* `callee` is LS_NONE for the place's own cost. */
    uint64_t calls;
    struct costs costs;
};

struct profile {
    const struct ls_request *request;
    struct ls_places places;
    const struct event *events[EVENTS];
    size_t event_count;
    uint32_t top; /* The made-up place. */
    LS_VECTOR(struct record) records;
    struct ls_map record_index;
    const struct ls_stack **last_entered; /* For each function. */
    struct costs totals;
    struct ls_map numbers[3]; /* For each kind of name, those already written. */
};

enum name_kind { OBJECT, FILE_NAME, FUNCTION };

/* Readers sort by the first event, so that is the one that --metric chose. */
static void choose_events(struct profile *profile)
{
    const struct ls_request *request = profile->request;
    unsigned first = request->metric_was_chosen ? request->metric->totals : 0;
    for (int pass = 0; pass < 2; pass++)
        for (const struct event *event = all_events; event < all_events + EVENTS; event++)
            if ((event->metric.totals != first) == pass &&
                (request->report->profiled || !event->metric.needs_profile))
                profile->events[profile->event_count++] = event;
}

static void add_costs(struct costs *sum, const struct costs *more)
{
    for (size_t i = 0; i < EVENTS; i++)
        ls_amount_add(&sum->of[i], more->of[i]);
}

static struct record *record_of(struct profile *profile, uint32_t place, uint32_t callee)
{
    struct ls_arena *arena = profile->request->arena;
    uint32_t index = ls_must_intern(&profile->record_index, arena, ls_pair(place, callee),
                                    profile->records.count);
    if (index == profile->records.count)
        LS_MUST_PUSH(arena, &profile->records, (struct record){.place = place, .callee = callee});
    return &profile->records.items[index];
}

static void add_stack(struct profile *profile, const struct ls_stack *stack)
{
    struct costs costs = {0};
    uint64_t calls = 0; /* Of the allocator: other calls are not counted. */
    for (size_t i = 0; i < profile->event_count; i++) {
        costs.of[i] = ls_metric_amount(&profile->events[i]->metric, stack);
        if (ls_amount_present(costs.of[i]))
            calls = ls_max(calls, ls_max(ls_magnitude(costs.of[i].blocks), 1));
    }
    if (!calls)
        return;
    struct ls_steps steps = ls_stack_places(&profile->places, stack);
    uint32_t caller = profile->top;
    for (size_t i = steps.count; i-- > 0;) {
        uint32_t callee = profile->places.places.items[steps.items[i]].function;
        struct record *call = record_of(profile, caller, callee);
        call->calls += calls;
        if (profile->last_entered[callee] != stack)
            add_costs(&call->costs, &costs);
        profile->last_entered[callee] = stack;
        caller = steps.items[i];
    }
    add_costs(&record_of(profile, caller, LS_NONE)->costs, &costs);
    add_costs(&profile->totals, &costs);
}

static int compare_records(const void *left, const void *right, const void *context)
{
    const struct ls_code_place *places = context;
    const struct record *a = left, *b = right;
    int order = ls_order(ls_pair(places[a->place].function, places[a->place].line),
                         ls_pair(places[b->place].function, places[b->place].line));
    return order ? order : ls_order(a->callee, b->callee);
}

/* Names are written once and then referred to by number, which also keeps a name that begins with
 * "(1)" from being read as a number. `key` tells one name of its kind from another. */
static void write_name(struct profile *profile, const char *field, enum name_kind kind,
                       uint32_t key, const char *name)
{
    struct ls_map *known = &profile->numbers[kind];
    size_t next = known->count;
    uint32_t number = ls_must_intern(known, profile->request->arena, key, next);
    ls_print(profile->request->out, "%s=(%u)", field, number + 1);
    /* callgrind_annotate strips its working directory from a function's file but not from a
     * callee's, and then lists the function twice, once with wrong costs. "/./" keeps both whole.
     */
    if (number == next)
        ls_print(profile->request->out, " %s%s", kind == FILE_NAME && *name == '/' ? "/." : "",
                 *name ? ls_printable(profile->request->arena, name) : "???");
    ls_write_text(profile->request->out, "\n");
}

static void write_function(struct profile *profile, uint32_t index, bool is_callee)
{
    const struct ls_function *function = &profile->places.functions.items[index];
    const struct ls_report *report = profile->request->report;
    const char *object =
        function->module == LS_NONE ? "" : report->modules.items[function->module].path;
    write_name(profile, is_callee ? "cob" : "ob", OBJECT, function->module, object);
    write_name(profile, is_callee ? "cfi" : "fl", FILE_NAME, index, function->file);
    write_name(profile, is_callee ? "cfn" : "fn", FUNCTION, index, function->name);
}

static void write_costs(const struct profile *profile, const struct costs *costs)
{
    for (size_t i = 0; i < profile->event_count; i++)
        ls_print(profile->request->out, " %" PRId64 " %" PRId64, costs->of[i].bytes,
                 costs->of[i].blocks);
    ls_write_text(profile->request->out, "\n");
}

static void write_header(const struct profile *profile)
{
    const struct ls_request *request = profile->request;
    const struct ls_report *report = request->report;
    const char *command = *report->command ? report->command : report->program;
    ls_print(request->out,
             "# callgrind format\nversion: 1\ncreator: leakscan " LEAKSCAN_VERSION "\npid: %" PRId64
             "\ncmd: %s\npositions: line\n",
             report->pid, *command ? ls_printable(request->arena, command) : "???");
    for (size_t i = 0; i < profile->event_count; i++) {
        const struct event *event = profile->events[i];
        ls_print(request->out, "event: %sSize : Bytes %s\nevent: %sBlocks : Blocks %s\n",
                 event->name, event->meaning, event->name, event->meaning);
    }
    ls_write_text(request->out, "events:");
    for (size_t i = 0; i < profile->event_count; i++)
        ls_print(request->out, " %sSize %sBlocks", profile->events[i]->name,
                 profile->events[i]->name);
    ls_write_text(request->out, "\n");
}

static void write_records(struct profile *profile)
{
    struct ls_output *out = profile->request->out;
    uint32_t current = LS_NONE;
    LS_SORT(&profile->records, compare_records, profile->places.places.items);
    LS_FOR_EACH (record, &profile->records) {
        const struct ls_code_place *place = &profile->places.places.items[record->place];
        if (place->function != current) {
            current = place->function;
            ls_write_text(out, "\n");
            write_function(profile, current, false);
        }
        if (record->callee != LS_NONE) {
            write_function(profile, record->callee, true);
            ls_print(out, "calls=%" PRIu64 " 0\n", record->calls);
        }
        ls_print(out, "%u", place->line);
        write_costs(profile, &record->costs);
    }
}

const char *ls_write_callgrind(const struct ls_request *request)
{
    ls_warn_of_problems(request->report);
    struct ls_arena *arena = request->arena;
    struct profile profile = {request, .places = ls_places_of(request->report, arena)};
    struct ls_places *places = &profile.places;
    profile.top = (uint32_t)places->places.count;
    LS_MUST_PUSH(arena, &places->places,
                 (struct ls_code_place){(uint32_t)places->functions.count, 0, "(all)"});
    LS_MUST_PUSH(arena, &places->functions,
                 (struct ls_function){"(all)", "", "", "", LS_NONE, LS_SYSTEM_CODE});
    profile.last_entered = LS_MUST_NEW(arena, const struct ls_stack *, places->functions.count);
    choose_events(&profile);
    LS_FOR_EACH (stack, &request->report->stacks)
        add_stack(&profile, stack);

    write_header(&profile);
    write_records(&profile);
    ls_write_text(request->out, "\ntotals:");
    write_costs(&profile, &profile.totals);
    return NULL;
}
