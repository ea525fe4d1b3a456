/* Demangling with libiberty. docs/reading-a-report.md has its licence terms. */
#include "command/symbols/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <string.h>

#include "scanner/names/function_names.h"

/* A short mangled name can stand for an exponentially long one. */
enum { LONGEST_NAME = 1 << 16 };
/* libiberty's guard for the stack refuses C++ names of over 1024 bytes, which templates do reach.
 */
enum { LONGEST_UNGUARDED = 4096 };

struct name {
    jmp_buf too_long;
    size_t length;
    char text[LONGEST_NAME];
};

typedef int demangler_fn(const char *, int, demangle_callbackref, void *);

static void append(const char *part, size_t length, void *context)
{
    struct name *name = context;
    if (length > sizeof name->text - name->length)
        longjmp(name->too_long, 1);
    memcpy(name->text + name->length, part, length);
    name->length += length;
}

static bool demangle_with(demangler_fn *demangler, const char *mangled, struct name *name)
{
    name->length = 0;
    if (setjmp(name->too_long))
        return false;
    bool unguarded =
        demangler == cplus_demangle_v3_callback && strlen(mangled) <= LONGEST_UNGUARDED;
    int options = DMGL_PARAMS | DMGL_ANSI | (unguarded ? DMGL_NO_RECURSE_LIMIT : 0);
    return demangler(mangled, options, append, name) && name->length;
}

const char *ls_demangle(const char *name, struct ls_arena *arena)
{
    struct name plain;
    /* Rust first: its older encoding is also valid C++, but reads badly that way. */
    if (ls_name_is_mangled(name) && (demangle_with(rust_demangle_callback, name, &plain) ||
                                     demangle_with(cplus_demangle_v3_callback, name, &plain)))
        return ls_arena_text(arena, plain.text, plain.length);
    return name;
}
