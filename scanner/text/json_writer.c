#include "scanner/text/json_writer.h"

#include <inttypes.h>

#include "scanner/text/utf8.h"

static bool needs_escape(uint32_t character)
{
    return character < 0x20 || character == '"' || character == '\\' || character == '<' ||
           (character >= 0x7f && character < 0xa0) || character == 0x2028 || character == 0x2029;
}

static void write_string(const struct ls_json *json, const char *text)
{
    ls_write_text(json->out, "\"");
    const char *unwritten = text;
    while (*text) {
        uint32_t character;
        size_t length = ls_utf8_decode(text, &character);
        bool stray = !length || (json->reversible && character == LS_REPLACEMENT_CHARACTER);
        if (!stray && !needs_escape(character)) {
            text += length;
            continue;
        }
        ls_write(json->out, unwritten, (size_t)(text - unwritten));
        if (stray && json->reversible)
            ls_print(json->out, "\\ufffd%02x", (unsigned)(uint8_t)*text);
        else if (stray)
            ls_write_text(json->out, "\\ufffd");
        else if (character == '"' || character == '\\')
            ls_print(json->out, "\\%c", *text);
        else
            ls_print(json->out, "\\u%04x", character);
        text += stray ? 1 : length;
        unwritten = text;
    }
    ls_write(json->out, unwritten, (size_t)(text - unwritten));
    ls_write_text(json->out, "\"");
}

static bool is_lined(const struct ls_json *json)
{
    return json->depth && json->depth <= json->lined_depth;
}

static void break_line(const struct ls_json *json, unsigned depth)
{
    ls_print(json->out, "\n%*s", (int)depth * 2, "");
}

static void begin_item(struct ls_json *json, const char *key)
{
    if (json->after_item)
        ls_write_text(json->out, ",");
    if (is_lined(json))
        break_line(json, json->depth);
    if (key) {
        write_string(json, key);
        ls_write_text(json->out, is_lined(json) ? ": " : ":");
    }
    json->after_item = true;
}

static void begin_container(struct ls_json *json, const char *key, const char *bracket)
{
    begin_item(json, key);
    ls_write_text(json->out, bracket);
    json->depth++;
    json->after_item = false;
}

static void end_container(struct ls_json *json, const char *bracket)
{
    if (json->after_item && is_lined(json))
        break_line(json, json->depth - 1);
    ls_write_text(json->out, bracket);
    json->after_item = --json->depth > 0;
    if (!json->depth)
        ls_write_text(json->out, "\n");
}

void ls_json_begin_object(struct ls_json *json, const char *key)
{
    begin_container(json, key, "{");
}

void ls_json_end_object(struct ls_json *json)
{
    end_container(json, "}");
}

void ls_json_begin_array(struct ls_json *json, const char *key)
{
    begin_container(json, key, "[");
}

void ls_json_end_array(struct ls_json *json)
{
    end_container(json, "]");
}

void ls_json_text(struct ls_json *json, const char *key, const char *text)
{
    begin_item(json, key);
    write_string(json, text);
}

void ls_json_number(struct ls_json *json, const char *key, int64_t number)
{
    begin_item(json, key);
    ls_print(json->out, "%" PRId64, number);
}

void ls_json_flag(struct ls_json *json, const char *key, bool flag)
{
    begin_item(json, key);
    ls_write_text(json->out, flag ? "true" : "false");
}

void ls_json_hex(struct ls_json *json, const char *key, uint64_t number)
{
    begin_item(json, key);
    ls_print(json->out, "\"0x%" PRIx64 "\"", number);
}
