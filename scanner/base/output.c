#include "scanner/base/output.h"

#include <errno.h>
#include <string.h>

#include "scanner/base/system.h"

enum { STALLED_READER_MS = 10000 };

ls_error ls_write_all(int fd, const void *data, size_t size)
{
    for (const char *rest = data; size;) {
        long written = ls_system_write(fd, rest, size);
        if (written == -EAGAIN && ls_system_await_writable(fd, STALLED_READER_MS) > 0)
            continue;
        if (written <= 0)
            return ls_error_from(written ? (int)written : EIO);
        rest += written;
        size -= (size_t)written;
    }
    return NULL;
}

static ls_error fd_sink(void *context, const void *data, size_t size)
{
    return ls_write_all((int)(intptr_t)context, data, size);
}

static ls_error buffer_sink(void *context, const void *data, size_t size)
{
    struct ls_buffer *buffer = context;
    if (!LS_RESERVE(buffer->arena, &buffer->bytes, size))
        return ls_error_from(ENOMEM);
    memcpy(buffer->bytes.items + buffer->bytes.count, data, size);
    buffer->bytes.count += size;
    return NULL;
}

void ls_output_to_sink(struct ls_output *out, ls_sink_fn *sink, void *context)
{
    out->sink = sink;
    out->context = context;
    out->error = NULL;
    out->used = 0;
}

void ls_output_to_fd(struct ls_output *out, int fd)
{
    ls_output_to_sink(out, fd_sink, (void *)(intptr_t)fd);
}

void ls_output_to_buffer(struct ls_output *out, struct ls_buffer *buffer)
{
    ls_output_to_sink(out, buffer_sink, buffer);
}

ls_error ls_output_flush(struct ls_output *out)
{
    if (out->used && !out->error)
        out->error = out->sink(out->context, out->buffer, out->used);
    out->used = 0;
    return out->error;
}

void ls_write(struct ls_output *out, const void *data, size_t size)
{
    for (const char *rest = data; size;) {
        if (out->used == sizeof out->buffer)
            ls_output_flush(out);
        size_t part = ls_min(size, sizeof out->buffer - out->used);
        memcpy(out->buffer + out->used, rest, part);
        out->used += part;
        rest += part;
        size -= part;
    }
}

void ls_write_text(struct ls_output *out, const char *text)
{
    ls_write(out, text, strlen(text));
}

void ls_print(struct ls_output *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ls_vprint(out, format, arguments);
    va_end(arguments);
}
