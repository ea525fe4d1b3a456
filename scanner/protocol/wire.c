#include "scanner/protocol/wire.h"

#include "scanner/base/cursor.h"
#include "scanner/model/snapshot_schema.h"

/* Raise the number whenever the snapshot's schema, which lays out a report here too, changes. */
#define TAG "leakscan " LEAKSCAN_VERSION " wire 4"

enum { REPORT = 'R', ERROR = 'E' };

struct reader {
    struct ls_cursor in;
    struct ls_arena *arena;
    const struct ls_report *report;
    bool malformed;
};

static const struct ls_field whole_report = {.type = LS_FIELD_RECORD,
                                             .members = ls_snapshot_members};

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
static void write_value(struct ls_output *out, const struct ls_field *field, const char *record)
{
    const char *value = record + field->offset;
    if (field->type == LS_FIELD_TEXT) {
        write_string(out, *(const char *const *)value);
    } else if (field->type == LS_FIELD_RECORD) {
        for (const struct ls_field *member = field->members; member->key; member++)
            write_value(out, member, value);
    } else if (field->item) {
        struct ls_list list = ls_field_list(field, record);
        ls_write(out, &(uint32_t){(uint32_t)list.count}, sizeof(uint32_t));
        for (size_t at = 0; at < list.count; at++)
            write_value(out, field->item, list.items + at * field->item->size);
    } else {
        ls_write(out, value, plain_size(field->type));
    }
}

static void write_head(struct ls_output *out, char kind)
{
    write_string(out, TAG);
    ls_write(out, &kind, 1);
}

void ls_wire_write_report(struct ls_output *out, const struct ls_report *report)
{
    write_head(out, REPORT);
    write_value(out, &whole_report, (const char *)report);
}

void ls_wire_write_error(struct ls_output *out, ls_error error)
{
    write_head(out, ERROR);
    write_string(out, error);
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
static void read_value(struct reader *reader, const struct ls_field *field, char *record)
{
    char *value = record + field->offset;
    if (field->type == LS_FIELD_TEXT) {
        *(const char **)value = ls_cursor_string(&reader->in);
    } else if (field->type == LS_FIELD_RECORD) {
        for (const struct ls_field *member = field->members; member->key; member++)
            read_value(reader, member, value);
    } else if (field->item) {
        struct ls_list list = {.count = ls_cursor_u32(&reader->in)};
        if (list.count && list.count <= ls_cursor_left(&reader->in))
            list.items = ls_arena_alloc(reader->arena, list.count, field->item->size);
        reader->malformed |= list.count && !list.items;
        ls_field_set_list(field, record, list);
        for (size_t at = 0; at < list.count && !reader->malformed && !reader->in.overran; at++)
            read_value(reader, field->item, list.items + at * field->item->size);
    } else {
        const uint8_t *bytes = ls_cursor_take(&reader->in, plain_size(field->type));
        if (bytes)
            memcpy(value, bytes, plain_size(field->type));
        reader->malformed |= !is_valid(reader, field, value);
    }
}

ls_error ls_wire_read(struct ls_bytes message, struct ls_arena *arena, struct ls_report *report)
{
    struct reader reader = {ls_cursor_over(message.data, message.size), arena, report, false};
    *report = (struct ls_report){0};
    const char *tag = ls_cursor_string(&reader.in);
    if (strcmp(tag + strspn(tag, LS_WIRE_BUSY), TAG) != 0)
        return "the leakscan command and the runtime are not of the same version";
    uint8_t kind = ls_cursor_u8(&reader.in);
    ls_error error = kind == ERROR ? ls_cursor_string(&reader.in) : "";
    if (*error)
        return error;
    read_value(&reader, &whole_report, (char *)report);
    if (kind == REPORT && !reader.malformed && !reader.in.overran && !ls_cursor_left(&reader.in))
        return NULL;
    *report = (struct ls_report){0};
    return arena->failed ? "out of memory" : "a message between runtime and command is damaged";
}
