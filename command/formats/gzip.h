/* An output that compresses what it is given into another. */
#ifndef LS_COMMAND_FORMATS_GZIP_H
#define LS_COMMAND_FORMATS_GZIP_H

#define ZLIB_CONST
#include <zlib.h>

#include "scanner/base/output.h"

struct ls_gzip {
    struct ls_output plain; /* Write here. */
    struct ls_output *packed;
    z_stream stream;
};

/* Gives false when memory runs out. `gzip` must stay where it is until it is finished. */
bool ls_gzip_start(struct ls_gzip *gzip, struct ls_output *packed);
void ls_gzip_finish(struct ls_gzip *gzip);

#endif
