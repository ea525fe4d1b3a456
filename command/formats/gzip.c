#include "command/formats/gzip.h"

enum { WITH_GZIP_HEADER = 16, MEMORY_LEVEL = 8 };

static void pump(struct ls_gzip *gzip, int flush)
{
    uint8_t chunk[16384];
    do {
        gzip->stream.next_out = chunk;
        gzip->stream.avail_out = sizeof chunk;
        deflate(&gzip->stream, flush);
        ls_write(gzip->packed, chunk, sizeof chunk - gzip->stream.avail_out);
    } while (!gzip->stream.avail_out);
}

static ls_error take(void *context, const void *data, size_t size)
{
    struct ls_gzip *gzip = context;
    gzip->stream.next_in = data;
    gzip->stream.avail_in = (uInt)size;
    pump(gzip, Z_NO_FLUSH);
    return gzip->packed->error;
}

bool ls_gzip_start(struct ls_gzip *gzip, struct ls_output *packed)
{
    gzip->packed = packed;
    gzip->stream = (z_stream){0};
    ls_output_to_sink(&gzip->plain, take, gzip);
    return deflateInit2(&gzip->stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + WITH_GZIP_HEADER,
                        MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK;
}

void ls_gzip_finish(struct ls_gzip *gzip)
{
    ls_output_flush(&gzip->plain);
    pump(gzip, Z_FINISH);
    deflateEnd(&gzip->stream);
}
