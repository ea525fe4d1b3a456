/* Decides which calls of new and delete reach the hooks. An exported hook may only hide a
 * definition that comes before every plugin's anyway. Where the program starts without one, as C
 * programs do, the export is withdrawn, and a C++ library that comes later is made to name the
 * hook. */
#include <string.h>

#include "runtime/hooks/linux/binding/operators.h"
#include "runtime/hooks/linux/binding/rebind.h"
#include "runtime/host/linux/next.h"
#include "runtime/host/runtime.h"

static bool awaits_cxx_library;

/* The exports that were withdrawn, with the addresses that would bring them back. */
static struct ls_rebinding withdrawn[LS_OPERATOR_COUNT];
static size_t withdrawn_count;

/* As in a program that was linked against libleakscan.so.1 by that name. */
static bool needs_ours(const struct ls_reference *reference, void *unused)
{
    (void)unused;
    if (!reference->is_import || reference->name[0] != '_' || reference->name[1] != 'Z')
        return false;
    for (size_t i = 0; i < LS_OPERATOR_COUNT; i++)
        if (!strcmp(reference->name, ls_operators[i].name))
            return !ls_find_hidden(reference->name);
    return false;
}

/* With a `soname`, only the modules that need that library are asked. */
static bool exports_are_needed(const char *soname)
{
    for (const struct link_map *module = ls_first_link_map(); module; module = module->l_next)
        if ((!soname || ls_needs_library(module, soname)) &&
            ls_any_reference(module, needs_ours, NULL))
            return true;
    return false;
}

/* For a plugin that was linked that way, and so has no C++ library. */
static void restore_exports_if_needed(void)
{
    if (withdrawn_count && exports_are_needed(ls_soname(ls_own_link_map())) &&
        ls_rebind_symbols(ls_own_link_map(), withdrawn, withdrawn_count))
        withdrawn_count = 0;
}

/* The static archive exports none. An allocator's would otherwise go round malloc. */
static void take_over(const struct ls_operator *form, struct ls_definition hidden)
{
    bool is_allocators = ls_range_has(ls_next.allocator, (uintptr_t)hidden.address);
    if ((is_allocators || !ls_next.forwards_operators) &&
        !ls_rebind_everywhere(form->name, hidden, (uintptr_t)form->hook) && is_allocators)
        ls_note_side_door(form->name);
}

void ls_settle_operators(void)
{
    const struct link_map *own = ls_own_link_map();
    struct ls_rebinding hidden[LS_OPERATOR_COUNT];
    size_t count = 0;
    bool records = ls_runtime.mode != LS_STANDING_ASIDE;
    for (const struct ls_operator *form = ls_operators; form < ls_operators + LS_OPERATOR_COUNT;
         form++) {
        struct ls_definition first = ls_find_first(form->name), next = ls_find_next(form->name);
        bool is_hook = first.address == (void *)form->hook;
        if (is_hook && !next.address) {
            withdrawn[count] = (struct ls_rebinding){first.symbol, (uintptr_t)form->hook};
            hidden[count++] = (struct ls_rebinding){first.symbol, 0};
        } else if (records && own == ls_first_link_map() && next.address &&
                   first.module == next.module) {
            take_over(form, next);
        }
    }
    if (count && !exports_are_needed(NULL) && ls_rebind_symbols(own, hidden, count))
        withdrawn_count = count;
    awaits_cxx_library =
        records && !ls_next.forwards_operators && !ls_find_first(ls_operators->name).address;
}

static size_t list_unhooked(const struct link_map *module, struct ls_rebinding *list)
{
    size_t count = 0;
    for (size_t i = 0; i < LS_OPERATOR_COUNT; i++) {
        struct ls_definition found = ls_find_in(module, ls_operators[i].name);
        if (found.address && found.address != (void *)ls_operators[i].hook)
            list[count++] = (struct ls_rebinding){found.symbol, (uintptr_t)ls_operators[i].hook};
    }
    return count;
}

static bool has_own_operators(const struct link_map *module)
{
    for (size_t i = 0; i < LS_OPERATOR_COUNT; i++)
        if (ls_defines(module, ls_operators[i].name))
            return !ls_has_plain_operators(module);
    return false;
}

void ls_settle_late_operators(void)
{
    restore_exports_if_needed();
    if (!awaits_cxx_library)
        return;
    const struct link_map *library = NULL;
    for (const struct link_map *module = ls_first_link_map(); module; module = module->l_next)
        if (ls_has_plain_operators(module) && ls_defines(module, ls_operators->name))
            library = module;
    struct ls_rebinding list[LS_OPERATOR_COUNT];
    size_t count = library ? list_unhooked(library, list) : 0;
    for (const struct link_map *module = ls_first_link_map(); count && module;
         module = module->l_next) {
        /* The library's other forms are to call the replacement, so arrays come from malloc. */
        if (has_own_operators(module)) {
            ls_next.malloc_flags = LS_BLOCK_ARRAY;
            awaits_cxx_library = false;
            return;
        }
    }
    ls_rebind_symbols(library, list, count);
}
