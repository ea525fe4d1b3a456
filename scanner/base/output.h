/* Buffered output and formatting without stdio or malloc. */
#ifndef LS_BASE_OUTPUT_H
#define LS_BASE_OUTPUT_H

#include <stdarg.h>

#include "scanner/base/error.h"
#include "scanner/base/vector.h"

/* Takes all of the bytes, or fails. */
typedef ls_error ls_sink_fn(void *context, const void *data, size_t size);

struct ls_output {
    ls_sink_fn *sink;
    void *context;
    ls_error error; /* The first failure. Nothing more is written after it. */
    size_t used;
    char buffer[16384];
};

/* Text or bytes collected in an arena. */
struct ls_buffer {
    struct ls_arena *arena;
    LS_VECTOR(uint8_t) bytes;
};

void ls_output_to_sink(struct ls_output *out, ls_sink_fn *sink, void *context);
void ls_output_to_fd(struct ls_output *out, int fd);
void ls_output_to_buffer(struct ls_output *out, struct ls_buffer *buffer);

void ls_write(struct ls_output *out, const void *data, size_t size);
void ls_write_text(struct ls_output *out, const char *text);

/* printf's %s, %c, %d, %u, %x, %p and %%, with the flags '-', '+' and '0', a width, a precision
 * for %s (either may be '*') and the sizes l, ll and z. No floating point. */
void ls_print(struct ls_output *out, const char *format, ...) LS_PRINTF(2, 3);
void ls_vprint(struct ls_output *out, const char *format, va_list arguments) LS_PRINTF(2, 0);

/* Returns the first failure. */
ls_error ls_output_flush(struct ls_output *out);

/* Like snprintf, with ls_print()'s conversions. */
size_t ls_format(char *text, size_t size, const char *format, ...) LS_PRINTF(3, 4);
size_t ls_vformat(char *text, size_t size, const char *format, va_list arguments) LS_PRINTF(3, 0);

/* Writes everything, also to a non-blocking descriptor.  */
ls_error ls_write_all(int fd, const void *data, size_t size);

#endif
