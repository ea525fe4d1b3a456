/* What a word points to, as far as that says something about the block that holds it. */
#ifndef LS_KINDS_POINTEES_H
#define LS_KINDS_POINTEES_H

#include "scanner/base/map.h"
#include "scanner/roots/subject.h"

enum ls_pointee_kind { LS_POINTEE_TYPE, LS_POINTEE_FUNCTION, LS_POINTEE_VARIABLE };

struct ls_pointee {
    enum ls_pointee_kind kind;
    uintptr_t address;
    const char *name; /* Mangled; "" for a function, which is named as any frame is. */
    const struct ls_subject_module *module;
};

/* Addresses that are all a module's, all writable memory, or neither. */
struct ls_zone {
    struct ls_range range;
    const struct ls_subject_module *module;
    bool is_memory, is_code;
};

struct ls_pointees {
    const struct ls_subject *subject;
    struct ls_arena *arena;
    LS_VECTOR(struct ls_zone) zones;
    struct ls_range bounds;
    struct ls_zone recent;
    LS_VECTOR(struct ls_pointee) list;
    struct ls_map by_address;
    struct ls_data_symbols *symbols; /* By module, read when first needed. */
};

void ls_pointees_open(struct ls_pointees *pointees, const struct ls_subject *subject,
                      struct ls_arena *arena);

struct ls_zone ls_pointees_search_zone(const struct ls_pointees *pointees, uintptr_t word);

/* Valid until the next call. NULL for most words that are no address. */
LS_INLINE const struct ls_zone *ls_pointees_zone(struct ls_pointees *pointees, uintptr_t word)
{
    if (!ls_range_has(pointees->bounds, word))
        return NULL;
    if (!ls_range_has(pointees->recent.range, word))
        pointees->recent = ls_pointees_search_zone(pointees, word);
    return &pointees->recent;
}

/* For a word in a module's zone: an index into the list, or LS_NONE if it tells nothing. */
uint32_t ls_pointee_at(struct ls_pointees *pointees, uintptr_t word);

#endif
