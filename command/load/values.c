#include "command/load/values.h"

#include <string.h>

void ls_set_absent(const struct ls_field *members, char *record)
{
    for (const struct ls_field *field = members; field->key; field++) {
        void *value = record + field->offset;
        if (field->type == LS_FIELD_TEXT)
            *(const char **)value = "";
        else if (field->type == LS_FIELD_INDEX)
            *(uint32_t *)value = LS_NONE;
    }
}

/* The digit's value, or -1. */
static int hex_digit(char digit)
{
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    int lower = digit | ('a' - 'A');
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

static bool store_hex(const struct ls_token *token, uint64_t *value)
{
    if (token->length < 3 || token->length > 2 + 16 || memcmp(token->text, "0x", 2) != 0)
        return false;
    *value = 0;
    for (size_t at = 2; at < token->length; at++) {
        int digit = hex_digit(token->text[at]);
        if (digit < 0)
            return false;
        *value = *value << 4 | (unsigned)digit;
    }
    return true;
}

/* The byte that U+FFFD and two hex digits stand for, or 0 if `text` begins otherwise. */
static int escaped_byte(const char *text, size_t length)
{
    if (length < 5 || memcmp(text, "\xef\xbf\xbd", 3) != 0)
        return 0;
    int high = hex_digit(text[3]), low = hex_digit(text[4]);
    return high >= 8 && low >= 0 ? high << 4 | low : 0;
}

static bool store_text(const struct ls_token *token, const char **value, struct ls_arena *arena)
{
    if (memchr(token->text, '\0', token->length))
        return false;
    char *text = token->length ? LS_NEW(arena, char, token->length + 1) : NULL;
    *value = text ? text : "";
    for (size_t at = 0; text && at < token->length;) {
        int byte = escaped_byte(token->text + at, token->length - at);
        *text++ = (char)(byte ? byte : token->text[at]);
        at += byte ? 5 : 1;
    }
    return true;
}

static bool store_kind(const char *const *names, const struct ls_token *token, uint32_t *value)
{
    for (*value = 0; names[*value]; ++*value)
        if (ls_token_is(token, names[*value]))
            return true;
    return false;
}

static bool store_u32(const struct ls_token *token, uint32_t largest, uint32_t *value)
{
    int64_t number;
    if (!ls_token_integer(token, &number) || number < 0 || number > largest)
        return false;
    *value = (uint32_t)number;
    return true;
}

bool ls_store_value(const struct ls_field *field, const struct ls_token *token, void *value,
                    struct ls_arena *arena)
{
    bool is_string = token->kind == LS_TOKEN_STRING;
    switch (field->type) {
    case LS_FIELD_TEXT:
        return is_string && store_text(token, value, arena);
    case LS_FIELD_HEX:
        return is_string && store_hex(token, value);
    case LS_FIELD_KIND:
        return is_string && store_kind(field->names, token, value);
    case LS_FIELD_FLAG:
        *(bool *)value = token->kind == LS_TOKEN_TRUE;
        return token->kind == LS_TOKEN_TRUE || token->kind == LS_TOKEN_FALSE;
    case LS_FIELD_U32:
        return store_u32(token, UINT32_MAX, value);
    case LS_FIELD_INDEX:
        return store_u32(token, LS_NONE - 1, value);
    case LS_FIELD_I64:
        return ls_token_integer(token, value);
    default:
        return false;
    }
}

const char *ls_describe_type(const struct ls_field *field)
{
    static const char *const descriptions[] = {
        [LS_FIELD_TEXT] = "a string without zero bytes",
        [LS_FIELD_FLAG] = "true or false",
        [LS_FIELD_U32] = "a whole number from 0 to 4294967295",
        [LS_FIELD_I64] = "a whole number of at most 64 bits",
        [LS_FIELD_HEX] = "a string such as \"0x1f\"",
        [LS_FIELD_INDEX] = "an index",
        [LS_FIELD_AMOUNT] = "[bytes, blocks]",
        [LS_FIELD_KIND] = "the name of a kind",
        [LS_FIELD_RECORD] = "an object",
        [LS_FIELD_VECTOR] = "an array",
        [LS_FIELD_ARRAY] = "an array",
    };
    return descriptions[field->type];
}
