#include "scanner/base/assertion.h"

#include "scanner/base/output.h"

void ls_stop_if_broken(ls_error broken, const char *file, int line)
{
    if (!broken)
        return;
    char text[256];
    size_t length =
        ls_format(text, sizeof text, "leakscan: internal error at %s:%d: %s\n", file, line, broken);
    ls_write_all(2, text, ls_min(length, sizeof text - 1));
    __builtin_trap();
}
