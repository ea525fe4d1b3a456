/* pprof's profile.proto, gzipped. It needs only two of protobuf's wire types, and its repeated
 * fields may come in any order, so the profile is written as it is walked. */
#include <string.h>

#include "command/analysis/cost.h"
#include "command/analysis/places.h"
#include "command/formats/exports.h"
#include "command/formats/gzip.h"
#include "scanner/base/hash.h"

enum { VARINT = 0, LENGTH_DELIMITED = 2 };
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING,
    PROFILE_TIME = 9,
    PROFILE_DURATION,
    PROFILE_PERIOD_TYPE,
    PROFILE_PERIOD,
    PROFILE_DEFAULT_SAMPLE_TYPE = 14,
};
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES };
enum { LOCATION_LINE = 4 };

static const struct ls_metric sample_types[] = {
    {"alloc_objects", .totals = 1U << LS_ALLOCATED, .counts_blocks = true, .needs_profile = true},
    {"alloc_space", .totals = 1U << LS_ALLOCATED, .needs_profile = true},
    {"inuse_objects", .totals = 1U << LS_LIVE, .counts_blocks = true},
    {"inuse_space", .totals = 1U << LS_LIVE},
    {"leaked_objects", .totals = 1U << LS_DIRECT | 1U << LS_INDIRECT, .counts_blocks = true},
    {"leaked_space", .totals = 1U << LS_DIRECT | 1U << LS_INDIRECT},
    {"freed_space", .totals = 1U << LS_FREED, .needs_profile = true},
    {"released_space", .totals = 1U << LS_RELEASED, .needs_profile = true},
    {"peak_space", .totals = 1U << LS_PEAK, .needs_profile = true},
};

struct message {
    LS_VECTOR(uint8_t) bytes;
};

struct pprof {
    const struct ls_report *report;
    struct ls_arena *arena;
    struct ls_output *out;
    struct ls_places places;
    struct ls_map strings;
    /* One message under construction for each level of nesting. */
    struct message top, entry, inner;
};

static void put_varint(struct pprof *pprof, struct message *message, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        LS_MUST_PUSH(pprof->arena, &message->bytes, (uint8_t)(value | 0x80));
    LS_MUST_PUSH(pprof->arena, &message->bytes, (uint8_t)value);
}

static void put_number(struct pprof *pprof, struct message *message, unsigned field, uint64_t value)
{
    put_varint(pprof, message, field << 3 | VARINT);
    put_varint(pprof, message, value);
}

/* Fields 1, 2, 3 and so on, all numbers. */
#define PUT_FIELDS(pprof, message, ...)                       \
    do {                                                      \
        const uint64_t fields[] = {__VA_ARGS__};              \
        for (unsigned at = 0; at < LS_COUNT_OF(fields); at++) \
            put_number(pprof, message, at + 1, fields[at]);   \
    } while (0)

/* Moves the inner message into a field of the entry. */
static void end_inner(struct pprof *pprof, unsigned field)
{
    put_varint(pprof, &pprof->entry, field << 3 | LENGTH_DELIMITED);
    put_varint(pprof, &pprof->entry, pprof->inner.bytes.count);
    LS_FOR_EACH (byte, &pprof->inner.bytes)
        LS_MUST_PUSH(pprof->arena, &pprof->entry.bytes, *byte);
    pprof->inner.bytes.count = 0;
}

static void write_field(struct pprof *pprof, unsigned field, const void *data, size_t size)
{
    put_varint(pprof, &pprof->top, field << 3 | LENGTH_DELIMITED);
    put_varint(pprof, &pprof->top, size);
    ls_write(pprof->out, pprof->top.bytes.items, pprof->top.bytes.count);
    ls_write(pprof->out, data, size);
    pprof->top.bytes.count = 0;
}

static void end_entry(struct pprof *pprof, unsigned field)
{
    write_field(pprof, field, pprof->entry.bytes.items, pprof->entry.bytes.count);
    pprof->entry.bytes.count = 0;
}

static uint64_t string(struct pprof *pprof, const char *text)
{
    size_t next = pprof->strings.count, length = strlen(text);
    uint32_t index =
        ls_must_intern(&pprof->strings, pprof->arena, ls_hash_bytes(text, length, 0), next);
    if (index == next)
        write_field(pprof, PROFILE_STRING, text, length);
    return index;
}

static bool has_type(const struct pprof *pprof, const struct ls_metric *type)
{
    return pprof->report->profiled || !type->needs_profile;
}

static void write_types(struct pprof *pprof, const struct ls_metric *chosen)
{
    uint64_t first_shown = 0;
    for (size_t i = 0; i < LS_COUNT_OF(sample_types); i++) {
        const struct ls_metric *type = &sample_types[i];
        if (!has_type(pprof, type))
            continue;
        uint64_t name = string(pprof, type->name);
        PUT_FIELDS(pprof, &pprof->entry, name,
                   string(pprof, type->counts_blocks ? "count" : "bytes"));
        end_entry(pprof, PROFILE_SAMPLE_TYPE);
        if (type->totals == chosen->totals && type->counts_blocks == chosen->counts_blocks)
            first_shown = name;
    }
    PUT_FIELDS(pprof, &pprof->entry, string(pprof, "space"), string(pprof, "bytes"));
    /* These go out ahead of the next entry. */
    const struct ls_report *report = pprof->report;
    put_number(pprof, &pprof->top, PROFILE_DEFAULT_SAMPLE_TYPE, first_shown);
    put_number(pprof, &pprof->top, PROFILE_PERIOD, 1);
    put_number(pprof, &pprof->top, PROFILE_TIME, (uint64_t)report->unix_time * 1000000000);
    put_number(pprof, &pprof->top, PROFILE_DURATION, (uint64_t)report->milliseconds * 1000000);
    end_entry(pprof, PROFILE_PERIOD_TYPE);
}

/* Locations are numbered: first the places that stand for no code, then the frames. */
static uint64_t frame_location(size_t frame)
{
    return LS_FIRST_REAL_PLACE + frame + 1;
}

static void write_sample(struct pprof *pprof, const struct ls_stack *stack)
{
    bool present = false;
    for (size_t i = 0; i < LS_COUNT_OF(sample_types); i++) {
        if (has_type(pprof, &sample_types[i])) {
            int64_t value = ls_metric_value(&sample_types[i], stack);
            put_varint(pprof, &pprof->inner, (uint64_t)value);
            present |= value != 0;
        }
    }
    if (!present) {
        pprof->inner.bytes.count = 0;
        return;
    }
    end_inner(pprof, SAMPLE_VALUES);
    for (uint32_t i = ls_first_caller(pprof->report, stack); i < stack->depth; i++)
        put_varint(pprof, &pprof->inner, frame_location(stack->frames[i]));
    if (stack->cut || !pprof->inner.bytes.count)
        put_varint(pprof, &pprof->inner, (stack->cut ? LS_PLACE_CUT : LS_PLACE_UNKNOWN) + 1);
    end_inner(pprof, SAMPLE_LOCATIONS);
    end_entry(pprof, PROFILE_SAMPLE);
}

/* Merged reports have no one address space, so each module is given a range of its own. */
static uint64_t module_start(uint32_t module)
{
    return module == LS_NONE ? 0 : ((uint64_t)module + 1) << 40;
}

/* Marked as fully named, so that pprof never looks for the binary. */
static void write_mapping(struct pprof *pprof, uint32_t index)
{
    const struct ls_module *module = &pprof->report->modules.items[index];
    PUT_FIELDS(pprof, &pprof->entry, index + 1, module_start(index), module_start(index + 1) - 1, 0,
               string(pprof, ls_printable(pprof->arena, module->path)),
               string(pprof, ls_printable(pprof->arena, module->build_id)), true, true, true, true);
    end_entry(pprof, PROFILE_MAPPING);
}

/* pprof takes the first mapping for the program. */
static void write_mappings(struct pprof *pprof)
{
    const struct ls_report *report = pprof->report;
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t i = 0; i < report->modules.count; i++)
            if ((strcmp(report->modules.items[i].path, report->program) != 0) == pass)
                write_mapping(pprof, i);
}

static void write_location(struct pprof *pprof, uint64_t id, const struct ls_frame *frame,
                           struct ls_steps steps)
{
    PUT_FIELDS(pprof, &pprof->entry, id, frame->module == LS_NONE ? 0 : frame->module + 1,
               module_start(frame->module) + frame->offset);
    LS_FOR_EACH (step, &steps) {
        const struct ls_code_place *place = &pprof->places.places.items[*step];
        PUT_FIELDS(pprof, &pprof->inner, place->function + 1, place->line);
        end_inner(pprof, LOCATION_LINE);
    }
    end_entry(pprof, PROFILE_LOCATION);
}

static void write_code(struct pprof *pprof)
{
    write_mappings(pprof);
    for (uint32_t place = 0; place < LS_FIRST_REAL_PLACE; place++)
        write_location(pprof, place + 1, &(struct ls_frame){.module = LS_NONE},
                       (struct ls_steps){&place, 1});
    for (size_t i = 0; i < pprof->report->frames.count; i++)
        write_location(pprof, frame_location(i), &pprof->report->frames.items[i],
                       pprof->places.of_frame[i]);
    for (size_t i = 0; i < pprof->places.functions.count; i++) {
        /* Where both names are the same, pprof strips whatever is in brackets from them. */
        const struct ls_function *function = &pprof->places.functions.items[i];
        PUT_FIELDS(pprof, &pprof->entry, i + 1, string(pprof, function->name),
                   string(pprof, function->linkage), string(pprof, function->file));
        end_entry(pprof, PROFILE_FUNCTION);
    }
}

const char *ls_write_pprof(const struct ls_request *request)
{
    ls_warn_of_problems(request->report);
    struct ls_gzip gzip;
    if (!ls_gzip_start(&gzip, request->out))
        ls_out_of_memory();
    struct pprof pprof = {request->report, request->arena, &gzip.plain,
                          .places = ls_places_of(request->report, request->arena)};
    string(&pprof, ""); /* The format wants it first. */
    write_types(&pprof, request->metric);
    LS_FOR_EACH (stack, &request->report->stacks)
        write_sample(&pprof, stack);
    write_code(&pprof);
    ls_gzip_finish(&gzip);
    return NULL;
}
