/* Changes what a name means, for functions that leakscan cannot or must not export. For use while
 * the runtime starts, or under the loader's lock. */
#ifndef LS_RUNTIME_HOOKS_LINUX_BINDING_REBIND_H
#define LS_RUNTIME_HOOKS_LINUX_BINDING_REBIND_H

#include "scanner/libc/glibc/symbols.h"

struct ls_rebinding {
    ElfW(Sym) * symbol;
    uintptr_t replacement; /* With 0, look-ups pass the symbol by. */
};

/* Changes a module's own symbol table, and so every later look-up that ends there. */
bool ls_rebind_symbols(const struct link_map *module, const struct ls_rebinding *list,
                       size_t count);

/* Changes one symbol, and also what the loader has already bound to it. */
bool ls_rebind_everywhere(const char *name, struct ls_definition old, uintptr_t replacement);

/* Undoes that. `old` is the same. */
bool ls_unbind_everywhere(const char *name, struct ls_definition old, uintptr_t replacement);

/* Changes what the loader itself calls. */
bool ls_rebind_in_loader(struct ls_definition old, uintptr_t replacement);

/* As ls_rebind_everywhere(), but the module that defines the symbol goes on calling its own
 * function. */
bool ls_rebind_elsewhere(const char *name, struct ls_definition old, uintptr_t replacement);

/* Sends the calls of the API that leakscan shares with sanitizers to the one in the process. */
void ls_yield_to_rival(void);

#endif
