/* Every module that a recorded frame has been in, loaded or not. The same file loaded again is
 * the same module, so loading and unloading for ever takes no more room. */
#ifndef LS_RUNTIME_STACKS_MODULES_H
#define LS_RUNTIME_STACKS_MODULES_H

#include "runtime/stacks/hash_trie.h"
#include "scanner/libc/modules.h"
#include "scanner/names/symbol_table.h"

struct ls_known_module {
    struct ls_trie_links links;
    uint64_t identity;
    const char *path;
    char build_id[LS_BUILD_ID_TEXT_SIZE];
    _Atomic uintptr_t slide;
    _Atomic uint32_t loads; /* How many copies are loaded now. */
};

/* The id of a module that cannot be unloaded during the call, or 0 when memory runs out. */
uint32_t ls_module_id(const struct ls_loaded_module *loaded);

/* The same with little stack, or 0 if it has none yet. */
uint32_t ls_module_if_known(const struct ls_loaded_module *loaded);

struct ls_known_module *ls_known_module(uint32_t id);
/* Every id is below this. A module that is still being added has no path. */
uint32_t ls_known_module_limit(void);

/* If `block` is the loader's record of a module, forgets all that is known by its addresses. */
void ls_modules_note_free(const void *block);

#endif
