/* Streams a JSON file as tokens, within the limits of command/load/limits.h. */
#ifndef LS_COMMAND_LOAD_JSON_READER_H
#define LS_COMMAND_LOAD_JSON_READER_H

#include "scanner/base/arena.h"

enum ls_token_kind {
    LS_TOKEN_NULL,
    LS_TOKEN_TRUE,
    LS_TOKEN_FALSE,
    LS_TOKEN_NUMBER,
    LS_TOKEN_STRING,
    LS_TOKEN_KEY,
    LS_TOKEN_OBJECT,
    LS_TOKEN_ARRAY,
    LS_TOKEN_END, /* Of an object or array. */
};

struct ls_token {
    enum ls_token_kind kind;
    const char *text; /* Of a number, string or key. Not terminated, and valid only in the call. */
    size_t length;
    unsigned depth; /* The containers around it. A bracket lies outside its own container. */
};

/* Gives false to stop reading. */
typedef bool ls_token_fn(void *context, const struct ls_token *token);

/* Being stopped is no error. */
ls_error ls_json_read(int fd, ls_token_fn *take, void *context, struct ls_arena *arena);

bool ls_token_is(const struct ls_token *token, const char *text);
/* Whether the token is a whole number that fits. 4.0 and 1e3, as some tools write them, are. */
bool ls_token_integer(const struct ls_token *token, int64_t *value);

#endif
