/* How much memory each allocator needed for one program's peak, side by side. */
#ifndef LS_COMMAND_VIEWS_EFFICIENCY_H
#define LS_COMMAND_VIEWS_EFFICIENCY_H

#include "command/analysis/request.h"

struct ls_allocator_peak {
    const char *allocator, *program; /* Paths. */
    struct ls_amount asked;
    int64_t usable, resident;
};

/* `count` is at least 1. */
void ls_write_efficiency(const struct ls_request *request, const struct ls_allocator_peak *peaks,
                         size_t count);

#endif
