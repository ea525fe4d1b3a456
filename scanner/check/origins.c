#include "scanner/check/origins.h"

#include <string.h>

#include "scanner/base/hash.h"
#include "scanner/base/sort.h"

struct variable {
    uintptr_t address;
    uint64_t size;
    const char *name;
};

struct ls_variables {
    bool read;
    LS_VECTOR(struct variable) by_kind[2]; /* Globals, then thread-locals. */
};

/* Of several names for one variable, the last in this order is used: the shortest. */
static int compare_variables(const void *left, const void *right, const void *context)
{
    const struct variable *a = left;
    const struct variable *b = right;
    int order = ls_compare_first_word(a, b, context);
    order = order ? order : ls_order(a->size, b->size);
    return order ? order : ls_order(strlen(b->name), strlen(a->name));
}

static const char *variable_at(struct ls_origins *origins, uint32_t module, bool thread_local,
                               uintptr_t address)
{
    struct ls_root_set *roots = origins->roots;
    if (!origins->variables)
        origins->variables = LS_NEW(roots->arena, struct ls_variables, roots->modules.count);
    if (!origins->variables)
        return NULL;
    struct ls_variables *variables = &origins->variables[module];
    if (!variables->read) {
        variables->read = true;
        struct ls_symbol_walk walk = {.image = &roots->modules.items[module].source->image};
        for (struct ls_image_symbol symbol; ls_symbol_next(&walk, &symbol);)
            if (symbol.kind != LS_SYMBOL_FUNCTION)
                LS_PUSH(roots->arena, &variables->by_kind[symbol.kind == LS_SYMBOL_THREAD_LOCAL],
                        (struct variable){symbol.address, symbol.size, symbol.name});
        for (size_t kind = 0; kind < LS_COUNT_OF(variables->by_kind); kind++)
            LS_SORT(&variables->by_kind[kind], compare_variables, NULL);
    }
    size_t before = LS_COUNT_UP_TO(&variables->by_kind[thread_local], address);
    if (!before)
        return NULL;
    const struct variable *variable = &variables->by_kind[thread_local].items[before - 1];
    bool sizes_known = roots->modules.items[module].source->image.format == LS_IMAGE_ELF;
    return !sizes_known || address - variable->address < variable->size ? variable->name : NULL;
}

static void name_thread_local(struct ls_origins *origins, struct ls_origin *origin, uintptr_t at,
                              uint64_t *offset)
{
    const struct ls_root_set *roots = origins->roots;
    uintptr_t thread_pointer = roots->threads.items[origin->thread].state->thread_pointer;
    for (uint32_t i = 0; i < roots->modules.count; i++) {
        const struct ls_module_roots *module = &roots->modules.items[i];
        uintptr_t block = ls_root_set_tls(roots, thread_pointer, module);
        if (block && at - block < module->tls_size) {
            const char *name = variable_at(origins, i, true, at - block);
            origin->name = name ? name : "";
            origin->module = i;
            *offset = name ? LS_NO_OFFSET : at - block;
        }
    }
}

static uintptr_t code_that_owns(const struct ls_thread_roots *thread, uintptr_t at, bool on_stack)
{
    size_t before = LS_COUNT_UP_TO(&thread->saved_registers, at);
    if (before && thread->saved_registers.items[before - 1].start == at)
        return thread->saved_registers.items[before - 1].code;
    before = on_stack ? LS_COUNT_UP_TO(&thread->frames, at) : 0;
    return before ? thread->frames.items[before - 1].code : 0;
}

static struct ls_origin describe(struct ls_origins *origins, const struct ls_root_span *span,
                                 uintptr_t at, uint64_t *offset)
{
    struct ls_origin origin = {span->kind, span->name, LS_NONE, LS_NONE, 0};
    *offset = LS_NO_OFFSET;
    if (span->kind == LS_ROOT_GLOBAL) {
        const char *name = variable_at(origins, span->owner, false, at);
        origin.name = name ? name : span->name;
        origin.module = span->owner;
        if (!name)
            *offset = at - origins->roots->modules.items[span->owner].source->image.slide;
    } else if (span->kind == LS_ROOT_THREAD_LOCAL) {
        origin.thread = span->owner;
        name_thread_local(origins, &origin, at, offset);
    } else if (span->kind == LS_ROOT_STACK || span->kind == LS_ROOT_REGISTERS) {
        origin.thread = span->owner;
        origin.code = code_that_owns(&origins->roots->threads.items[span->owner], at,
                                     span->kind == LS_ROOT_STACK);
        origin.kind = origin.code ? LS_ROOT_STACK : span->kind;
    }
    return origin;
}

uint32_t ls_origin_of(struct ls_origins *origins, const struct ls_root_span *span, uintptr_t at,
                      uint64_t *offset)
{
    struct ls_arena *arena = origins->roots->arena;
    struct ls_origin origin = describe(origins, span, at, offset);
    uint64_t fields[] = {origin.kind, origin.module, origin.thread, origin.code};
    uint64_t hash =
        ls_hash_bytes(origin.name, strlen(origin.name), ls_hash_bytes(fields, sizeof fields, 0));
    uint32_t index = ls_map_get(&origins->index_by_hash, hash);
    if (index == LS_NONE && LS_PUSH(arena, &origins->list, origin)) {
        index = (uint32_t)origins->list.count - 1;
        ls_map_put(&origins->index_by_hash, arena, hash, index);
    }
    return index;
}
