/* Demangling with the system's C++ library, which is loaded only if a name needs it. */
#include "command/symbols/demangle.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "scanner/names/function_names.h"

/* The demangler recurses without a guard. */
enum { LONGEST_MANGLED_NAME = 4096 };

const char *ls_demangle(const char *name, struct ls_arena *arena)
{
    static char *(*demangle)(const char *name, char *buffer, size_t *size, int *status);
    if (!ls_name_is_mangled(name) || strlen(name) > LONGEST_MANGLED_NAME)
        return name;
    if (!demangle) {
        void *library = dlopen("/usr/lib/libc++abi.dylib", RTLD_LAZY | RTLD_LOCAL);
        demangle = library ? dlsym(library, "__cxa_demangle") : NULL;
    }
    char *plain = demangle ? demangle(name, NULL, NULL, NULL) : NULL;
    const char *kept = plain ? ls_arena_text(arena, plain, strlen(plain)) : name;
    free(plain);
    return kept;
}
