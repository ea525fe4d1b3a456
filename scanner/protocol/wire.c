#include "scanner/protocol/wire.h"

#include "scanner/base/cursor.h"
#include "scanner/model/snapshot_schema.h"

/* Raise the number whenever the snapshot's schema, which lays out a report here too, changes. */
#define TAG "leakscan " LEAKSCAN_VERSION " wire 9"

enum { REPORT = 'R', ERROR = 'E' };

struct reader {
    struct ls_cursor in;
    struct ls_arena *arena;
    const struct ls_report *report;
    const struct ls_wire_dialect *dialect;
    bool malformed;
};

static const struct ls_field whole_report = {.type = LS_FIELD_RECORD,
                                             .members = ls_snapshot_members};

#define EXCUSES(name, member, kind) \
    .key = (name), .offset = offsetof(struct ls_wire_excuses, member), .type = LS_FIELD_##kind
static const struct ls_field one_text = {.type = LS_FIELD_TEXT, .size = sizeof(const char *)};
static const struct ls_field one_amount = {.type = LS_FIELD_AMOUNT,
                                           .size = sizeof(struct ls_amount)};
static const struct ls_field excuses_members[] = {
    {EXCUSES("known", outcome.known, AMOUNT)},
    {EXCUSES("fixed", outcome.fixed, AMOUNT)},
    {EXCUSES("fixed_places", outcome.fixed_places, VECTOR), .item = &one_text},
    {EXCUSES("of_many_processes", outcome.of_many_processes, FLAG)},
    {EXCUSES("totals", totals, VECTOR), .item = &one_amount},
    {0},
};
static const struct ls_field all_excuses = {.type = LS_FIELD_RECORD, .members = excuses_members};

/* `list` is the key of the innermost list around the member. */
static bool is_sent(const struct ls_wire_dialect *dialect, const char *list,
                    const struct ls_field *member)
{
    return !dialect || dialect->has(list, member->key);
}

/* Both ends are on one machine, so plain values go as they lie in memory. */
static size_t plain_size(enum ls_field_type type)
{
    switch (type) {
    case LS_FIELD_FLAG:
        return sizeof(bool);
    case LS_FIELD_I64:
    case LS_FIELD_HEX:
        return sizeof(uint64_t);
    case LS_FIELD_AMOUNT:
        return sizeof(struct ls_amount);
    default:
        return sizeof(uint32_t);
    }
}

static void write_string(struct ls_output *out, const char *text)
{
    text = text ? text : "";
    ls_write(out, text, strlen(text) + 1);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the schema. */
static void write_value(struct ls_output *out, const struct ls_wire_dialect *dialect,
                        const char *within, const struct ls_field *field, const char *record)
{
    const char *value = record + field->offset;
    if (field->type == LS_FIELD_TEXT) {
        write_string(out, *(const char *const *)value);
    } else if (field->type == LS_FIELD_RECORD) {
        for (const struct ls_field *member = field->members; member->key; member++)
            if (is_sent(dialect, within, member))
                write_value(out, dialect, within, member, value);
    } else if (field->item) {
        struct ls_list list = ls_field_list(field, record);
        ls_write(out, &(uint32_t){(uint32_t)list.count}, sizeof(uint32_t));
        for (size_t at = 0; at < list.count; at++)
            write_value(out, dialect, field->key, field->item, list.items + at * field->item->size);
    } else {
        ls_write(out, value, plain_size(field->type));
    }
}

static void write_message(struct ls_output *out, const struct ls_wire_dialect *dialect,
                          const struct ls_field *field, const void *record, ls_error error)
{
    write_string(out, dialect ? dialect->tag : TAG);
    ls_write(out, &(char){error ? ERROR : REPORT}, 1);
    if (error)
        write_string(out, error);
    else
        write_value(out, dialect, "", field, record);
}

void ls_wire_write_dialect(struct ls_output *out, const struct ls_wire_dialect *dialect,
                           const struct ls_report *report, ls_error error)
{
    write_message(out, dialect, &whole_report, report, error);
}

void ls_wire_write_report(struct ls_output *out, const struct ls_report *report)
{
    write_message(out, NULL, &whole_report, report, NULL);
}

void ls_wire_write_error(struct ls_output *out, ls_error error)
{
    static const struct ls_report none;
    write_message(out, NULL, &whole_report, &none, error);
}

void ls_wire_write_excuses(struct ls_output *out, const struct ls_wire_excuses *excuses)
{
    write_message(out, NULL, &all_excuses, excuses, NULL);
}

static bool is_valid(const struct reader *reader, const struct ls_field *field, const void *value)
{
    if (field->type == LS_FIELD_FLAG)
        return *(const uint8_t *)value <= 1;
    if (field->type != LS_FIELD_KIND && field->type != LS_FIELD_INDEX)
        return true;
    uint32_t number = *(const uint32_t *)value;
    if (field->type == LS_FIELD_INDEX) {
        /* The schema puts every list before those that refer to it. */
        struct ls_field target = {.type = LS_FIELD_VECTOR, .offset = field->target};
        return number < ls_field_list(&target, (const char *)reader->report).count ||
               (number == LS_NONE && field->key);
    }
    uint32_t kinds = 0;
    while (field->names[kinds])
        kinds++;
    return number < kinds;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the schema. */
static void read_value(struct reader *reader, const char *within, const struct ls_field *field,
                       char *record)
{
    char *value = record + field->offset;
    if (field->type == LS_FIELD_TEXT) {
        *(const char **)value = ls_cursor_string(&reader->in);
    } else if (field->type == LS_FIELD_RECORD) {
        for (const struct ls_field *member = field->members; member->key; member++)
            if (is_sent(reader->dialect, within, member))
                read_value(reader, within, member, value);
    } else if (field->item) {
        struct ls_list list = {.count = ls_cursor_u32(&reader->in)};
        if (list.count && list.count <= ls_cursor_left(&reader->in))
            list.items = ls_arena_alloc(reader->arena, list.count, field->item->size);
        reader->malformed |= list.count && !list.items;
        ls_field_set_list(field, record, list);
        for (size_t at = 0; at < list.count && !reader->malformed && !reader->in.overran; at++)
            read_value(reader, field->key, field->item, list.items + at * field->item->size);
    } else {
        const uint8_t *bytes = ls_cursor_take(&reader->in, plain_size(field->type));
        if (bytes)
            memcpy(value, bytes, plain_size(field->type));
        reader->malformed |= !is_valid(reader, field, value);
    }
}

static ls_error read_message(struct reader reader, const struct ls_field *field, void *record)
{
    const char *tag = ls_cursor_string(&reader.in);
    if (strcmp(tag + strspn(tag, LS_WIRE_BUSY), reader.dialect ? reader.dialect->tag : TAG) != 0)
        return "the leakscan command and the runtime are not of the same version";
    uint8_t kind = ls_cursor_u8(&reader.in);
    ls_error error = kind == ERROR ? ls_cursor_string(&reader.in) : "";
    if (*error)
        return error;
    read_value(&reader, "", field, record);
    if (kind == REPORT && !reader.malformed && !reader.in.overran && !ls_cursor_left(&reader.in))
        return NULL;
    return reader.arena->failed ? "out of memory"
                                : "a message between runtime and command is damaged";
}

ls_error ls_wire_read_dialect(struct ls_bytes message, const struct ls_wire_dialect *dialect,
                              struct ls_arena *arena, struct ls_report *report)
{
    struct reader reader = {ls_cursor_over(message.data, message.size), arena, report, dialect,
                            false};
    *report = (struct ls_report){0};
    ls_error error = read_message(reader, &whole_report, report);
    if (error)
        *report = (struct ls_report){0};
    return error;
}

ls_error ls_wire_read(struct ls_bytes message, struct ls_arena *arena, struct ls_report *report)
{
    return ls_wire_read_dialect(message, NULL, arena, report);
}

ls_error ls_wire_read_excuses(struct ls_bytes message, struct ls_arena *arena,
                              struct ls_wire_excuses *excuses)
{
    struct reader reader = {.in = ls_cursor_over(message.data, message.size), .arena = arena};
    *excuses = (struct ls_wire_excuses){0};
    return read_message(reader, &all_excuses, excuses);
}
