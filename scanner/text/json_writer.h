/* Writes JSON without malloc. It places the commas and makes any bytes a valid string; the caller
 * pairs the brackets. `key` is the member's name inside an object, and NULL anywhere else. */
#ifndef LS_TEXT_JSON_WRITER_H
#define LS_TEXT_JSON_WRITER_H

#include "scanner/base/output.h"

/* Start from `{.out = out}`. */
struct ls_json {
    struct ls_output *out;
    /* Containers nested at most this deep put each item on a line of its own. */
    unsigned lined_depth;
    /* A byte that is not UTF-8 becomes U+FFFD. With this set, its two hex digits follow, so that
     * the text can be restored: see docs/snapshot-format.md. */
    bool reversible;

    unsigned depth;
    bool after_item;
};

void ls_json_begin_object(struct ls_json *json, const char *key);
void ls_json_end_object(struct ls_json *json);
void ls_json_begin_array(struct ls_json *json, const char *key);
void ls_json_end_array(struct ls_json *json);

/* '<' and control characters are escaped, so the result is safe in a script element and on a
 * terminal. */
void ls_json_text(struct ls_json *json, const char *key, const char *text);
void ls_json_number(struct ls_json *json, const char *key, int64_t number);
void ls_json_flag(struct ls_json *json, const char *key, bool flag);
/* A string such as "0x7f00", since many readers round numbers beyond 53 bits. */
void ls_json_hex(struct ls_json *json, const char *key, uint64_t number);

#endif
