#include "scanner/writers/snapshot.h"

#include <string.h>

#include "scanner/model/snapshot_schema.h"

/* The report's members, and the items of its lists, get a line each. */
enum { LINED_DEPTH = 2 };

/* Members that are never left out, so that `.stacks[]` and the like work on any snapshot. */
static bool is_always_written(const struct ls_field *field)
{
    return (field->type == LS_FIELD_VECTOR && !field->optional) || field->type == LS_FIELD_KIND;
}

static bool has_default_value(const struct ls_field *field, const char *record)
{
    const void *value = record + field->offset;
    const struct ls_amount *amount = value;
    switch (field->type) {
    case LS_FIELD_TEXT:
        return !*(const char *const *)value || !**(const char *const *)value;
    case LS_FIELD_FLAG:
        return !*(const bool *)value;
    case LS_FIELD_U32:
        return !*(const uint32_t *)value;
    case LS_FIELD_INDEX:
        return *(const uint32_t *)value == LS_NONE;
    case LS_FIELD_AMOUNT:
        return !amount->bytes && !amount->blocks;
    case LS_FIELD_VECTOR:
    case LS_FIELD_ARRAY:
        return !ls_field_list(field, record).count;
    default:
        return !*(const uint64_t *)value;
    }
}

static void write_amount(struct ls_json *json, const char *key, struct ls_amount amount)
{
    ls_json_begin_array(json, key);
    ls_json_number(json, NULL, amount.bytes);
    ls_json_number(json, NULL, amount.blocks);
    ls_json_end_array(json);
}

static void write_value(struct ls_json *json, const struct ls_field *field, const char *record);

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the schema. */
static void write_members(struct ls_json *json, const struct ls_field *members, const char *record)
{
    for (const struct ls_field *field = members; field->key; field++)
        if (is_always_written(field) || !has_default_value(field, record))
            write_value(json, field, record);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the schema. */
static void write_list(struct ls_json *json, const struct ls_field *field, struct ls_list list)
{
    ls_json_begin_array(json, field->key);
    for (size_t at = 0; at < list.count; at++)
        write_value(json, field->item, list.items + at * field->item->size);
    ls_json_end_array(json);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the schema. */
static void write_value(struct ls_json *json, const struct ls_field *field, const char *record)
{
    const void *value = record + field->offset;
    switch (field->type) {
    case LS_FIELD_TEXT:
        ls_json_text(json, field->key, *(const char *const *)value);
        break;
    case LS_FIELD_FLAG:
        ls_json_flag(json, field->key, *(const bool *)value);
        break;
    case LS_FIELD_U32:
    case LS_FIELD_INDEX:
        ls_json_number(json, field->key, *(const uint32_t *)value);
        break;
    case LS_FIELD_I64:
        ls_json_number(json, field->key, *(const int64_t *)value);
        break;
    case LS_FIELD_HEX:
        ls_json_hex(json, field->key, *(const uint64_t *)value);
        break;
    case LS_FIELD_AMOUNT:
        write_amount(json, field->key, *(const struct ls_amount *)value);
        break;
    case LS_FIELD_KIND:
        ls_json_text(json, field->key, field->names[*(const uint32_t *)value]);
        break;
    case LS_FIELD_RECORD:
        ls_json_begin_object(json, field->key);
        write_members(json, field->members, value);
        ls_json_end_object(json);
        break;
    case LS_FIELD_VECTOR:
    case LS_FIELD_ARRAY:
        write_list(json, field, ls_field_list(field, record));
        break;
    }
}

void ls_write_snapshot_member(struct ls_json *json, const struct ls_report *report, const char *key)
{
    for (const struct ls_field *field = ls_snapshot_members; field->key; field++)
        if (!strcmp(field->key, key))
            write_value(json, field, (const char *)report);
}

void ls_write_snapshot(struct ls_output *out, const struct ls_report *report)
{
    struct ls_json json = {.out = out, .lined_depth = LINED_DEPTH, .reversible = true};
    ls_json_begin_object(&json, NULL);
    ls_json_text(&json, "format", LS_SNAPSHOT_FORMAT);
    ls_json_number(&json, "version",
                   report->is_sampled ? LS_SNAPSHOT_VERSION : LS_FIRST_SNAPSHOT_VERSION);
    ls_json_flag(&json, "complete", !report->problems.count);
    write_members(&json, ls_snapshot_members, (const char *)report);
    ls_json_end_object(&json);
}
