/* How the words given to --alloc-fn, --function and --module match. `*` stands for any text. */
#ifndef LS_COMMAND_NARROW_PATTERNS_H
#define LS_COMMAND_NARROW_PATTERNS_H

#include "scanner/model/model.h"

/* The whole name or the mangled one, or the name without its scope, parameters, template arguments
 * or a compiler's suffix such as ".part.0". */
bool ls_function_matches(const char *pattern, const struct ls_symbol *symbol);

/* The path or the file's name, which may end early at a dot: "libz" and "libz.so" match
 * "/lib/libz.so.1". */
bool ls_module_matches(const char *pattern, const struct ls_module *module);

/* "MODULE+0xOFFSET" as reports print it, with or without its folder and parentheses. */
bool ls_address_matches(const char *pattern, const struct ls_report *report,
                        const struct ls_frame *frame);

#endif
