/* A sanitizer's shared runtime that comes after leakscan must still get the calls of its own API.
 */
#include <string.h>

#include "runtime/hooks/linux/binding/rebind.h"

static bool hand_over(const struct ls_reference *reference, void *unused)
{
    (void)unused;
    const char *name = reference->name;
    if (strncmp(name, "__lsan_", 7) != 0 && strncmp(name, "__sanitizer_", 12) != 0)
        return false;
    struct ls_definition ours = ls_find_first(name), theirs = ls_find_next(name);
    if (ours.module == ls_own_link_map() && theirs.address && ours.address != theirs.address)
        ls_rebind_everywhere(name, ours, (uintptr_t)theirs.address);
    return false;
}

void ls_yield_to_rival(void)
{
    for (const struct link_map *module = ls_first_link_map(); module; module = module->l_next)
        if (module != ls_own_link_map())
            ls_any_reference(module, hand_over, NULL);
}
