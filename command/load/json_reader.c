#include "command/load/json_reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_parse.h>

#include "command/load/limits.h"
#include "scanner/base/system.h"

/* yajl reads an unfinished token again with each chunk, so small chunks make a long one slow. */
enum { CHUNK = 512 << 10 };

struct reader {
    ls_token_fn *take;
    void *context;
    struct ls_arena *arena;
    unsigned depth;
    bool started;
    uint64_t offset, last_token_offset; /* Of chunks. */
    ls_error error;
};

static int emit(void *context, enum ls_token_kind kind, const void *text, size_t length)
{
    struct reader *reader = context;
    reader->started = true;
    reader->last_token_offset = reader->offset;
    reader->depth -= kind == LS_TOKEN_END;
    struct ls_token token = {kind, text, length, reader->depth};
    if ((kind == LS_TOKEN_OBJECT || kind == LS_TOKEN_ARRAY) && ++reader->depth > LS_MAX_NESTING) {
        reader->error = ls_arena_format(reader->arena, "nested too deeply: the limit is %d levels",
                                        LS_MAX_NESTING);
        return false;
    }
    return reader->take(reader->context, &token);
}

static int on_null(void *context)
{
    return emit(context, LS_TOKEN_NULL, "", 0);
}

static int on_boolean(void *context, int value)
{
    return emit(context, value ? LS_TOKEN_TRUE : LS_TOKEN_FALSE, "", 0);
}

static int on_number(void *context, const char *text, size_t length)
{
    return emit(context, LS_TOKEN_NUMBER, text, length);
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    return emit(context, LS_TOKEN_STRING, text, length);
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    return emit(context, LS_TOKEN_KEY, text, length);
}

static int on_object(void *context)
{
    return emit(context, LS_TOKEN_OBJECT, "", 0);
}

static int on_array(void *context)
{
    return emit(context, LS_TOKEN_ARRAY, "", 0);
}

static int on_end(void *context)
{
    return emit(context, LS_TOKEN_END, "", 0);
}

static const yajl_callbacks callbacks = {
    .yajl_null = on_null,
    .yajl_boolean = on_boolean,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_map_key = on_key,
    .yajl_start_map = on_object,
    .yajl_end_map = on_end,
    .yajl_start_array = on_array,
    .yajl_end_array = on_end,
};

/* Fills the chunk unless the file ends. Gives the size, or a negated errno value. */
static long read_chunk(int fd, unsigned char *chunk)
{
    long size = 0;
    for (long got = 1; got && size < CHUNK; size += got) {
        got = ls_system_read(fd, chunk + size, (size_t)(CHUNK - size));
        if (got < 0)
            return got;
    }
    return size;
}

static bool begins_with(const unsigned char *chunk, size_t size, const char *mark)
{
    return size >= strlen(mark) && !memcmp(chunk, mark, strlen(mark));
}

static ls_error recognise_other_form(const unsigned char *chunk, size_t size)
{
    if (begins_with(chunk, size, "\xff\xfe") || begins_with(chunk, size, "\xfe\xff") ||
        (size > 1 && ((chunk[0] == '{' && !chunk[1]) || (!chunk[0] && chunk[1] == '{'))))
        return "the file is in UTF-16 or UTF-32; convert it to UTF-8";
    if (begins_with(chunk, size, "\x1f\x8b"))
        return "the file is compressed; unpack it, or pipe it through zcat and give '-'";
    return NULL;
}

static ls_error syntax_error(const struct reader *reader, yajl_handle parser, size_t skipped)
{
    if (!reader->started)
        return "not a leakscan snapshot: it is not JSON";
    unsigned char *text = yajl_get_error(parser, false, NULL, 0);
    const char *cause = text ? (const char *)text : "";
    const char *message = ls_arena_format(reader->arena, "invalid JSON near byte %llu: %.*s",
                                          (unsigned long long)reader->offset + skipped +
                                              yajl_get_bytes_consumed(parser),
                                          (int)strcspn(cause, "\n"), cause);
    yajl_free_error(parser, text);
    return message;
}

static ls_error check_size(uint64_t size, struct ls_arena *arena)
{
    if (size <= (uint64_t)LS_MAX_FILE_MIB << 20)
        return NULL;
    return ls_arena_format(arena, "the file is too large: the limit is %d MiB", LS_MAX_FILE_MIB);
}

static ls_error check_progress(const struct reader *reader)
{
    if (reader->offset - reader->last_token_offset > ((uint64_t)LS_MAX_TOKEN_MIB << 20) + CHUNK)
        return ls_arena_format(reader->arena, "a value is too long: the limit is %d MiB",
                               LS_MAX_TOKEN_MIB);
    return check_size(reader->offset, reader->arena);
}

static ls_error finish(const struct reader *reader, yajl_handle parser)
{
    if (reader->depth)
        return ls_arena_format(reader->arena, "the file is truncated: it ends after %llu bytes",
                               (unsigned long long)reader->offset);
    yajl_status status = yajl_complete_parse(parser);
    if (status != yajl_status_error)
        return NULL;
    return reader->offset ? syntax_error(reader, parser, 0) : "the file is empty";
}

static ls_error feed(struct reader *reader, int fd, yajl_handle parser, unsigned char *chunk)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    for (long got; (got = read_chunk(fd, chunk));) {
        if (got < 0)
            return strerror((int)-got);
        size_t size = (size_t)got;
        size_t skipped = 0;
        ls_error error = reader->offset ? NULL : recognise_other_form(chunk, size);
        if (error)
            return error;
        while (!reader->offset && begins_with(chunk + skipped, size - skipped, byte_order_mark))
            skipped += strlen(byte_order_mark);
        yajl_status status = yajl_parse(parser, chunk + skipped, size - skipped);
        if (status != yajl_status_ok)
            return status == yajl_status_error ? syntax_error(reader, parser, skipped)
                                               : reader->error;
        reader->offset += size;
        error = check_progress(reader);
        if (error)
            return error;
    }
    return finish(reader, parser);
}

ls_error ls_json_read(int fd, ls_token_fn *take, void *context, struct ls_arena *arena)
{
    struct ls_file_status file;
    ls_error error = ls_system_status(fd, &file) == 0 && file.kind == LS_FILE_REGULAR
                         ? check_size(file.size, arena)
                         : NULL;
    if (error)
        return error;
    struct reader reader = {.take = take, .context = context, .arena = arena};
    unsigned char *chunk = malloc(CHUNK);
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &reader);
    error = chunk && parser ? feed(&reader, fd, parser, chunk) : strerror(ENOMEM);
    if (parser)
        yajl_free(parser);
    free(chunk);
    return error;
}

bool ls_token_is(const struct ls_token *token, const char *text)
{
    return strlen(text) == token->length && !memcmp(token->text, text, token->length);
}

bool ls_token_integer(const struct ls_token *token, int64_t *value)
{
    char text[64];
    if (token->kind != LS_TOKEN_NUMBER || token->length >= sizeof text)
        return false;
    memcpy(text, token->text, token->length);
    text[token->length] = '\0';
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    if (!*end)
        return errno == 0;
    double real = strtod(text, NULL);
    if (real < -0x1p53 || real > 0x1p53)
        return false;
    *value = (int64_t)real;
    return (double)*value == real;
}
