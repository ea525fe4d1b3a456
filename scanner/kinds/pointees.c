#include "scanner/kinds/pointees.h"

#include <string.h>

#include "scanner/base/sort.h"

enum { LONGEST_TYPE_NAME = 4096, TELLS_NOTHING = LS_NONE - 1 };

struct ls_data_symbols {
    bool is_read;
    LS_VECTOR(struct named_address {
        uintptr_t address;
        const char *name;
    })
    list;
};

static const struct ls_subject_module *module_of(const struct ls_subject *subject,
                                                 uintptr_t address)
{
    LS_FOR_EACH (module, &subject->modules)
        if (ls_range_has(module->loaded.span, address))
            return module;
    return NULL;
}

void ls_pointees_open(struct ls_pointees *pointees, const struct ls_subject *subject,
                      struct ls_arena *arena)
{
    *pointees = (struct ls_pointees){
        .subject = subject,
        .arena = arena,
        .symbols = LS_NEW(arena, struct ls_data_symbols, subject->modules.count)};
    LS_FOR_EACH (mapping, &subject->mappings) {
        struct ls_range rest = mapping->range;
        const struct ls_subject_module *module = module_of(subject, rest.start);
        /* The kernel joins a module's zeroed data with the anonymous memory behind it. */
        if (module) {
            struct ls_range part = {rest.start, ls_min(rest.end, module->loaded.span.end)};
            LS_PUSH(arena, &pointees->zones,
                    (struct ls_zone){part, module, false, mapping->executable});
            rest.start = part.end;
        }
        if (mapping->writable && rest.start < rest.end)
            LS_PUSH(arena, &pointees->zones, (struct ls_zone){rest, NULL, true, false});
    }
    if (pointees->zones.count)
        pointees->bounds =
            (struct ls_range){pointees->zones.items->range.start,
                              pointees->zones.items[pointees->zones.count - 1].range.end};
}

struct ls_zone ls_pointees_search_zone(const struct ls_pointees *pointees, uintptr_t word)
{
    size_t before = LS_COUNT_UP_TO(&pointees->zones, word);
    return before && word < pointees->zones.items[before - 1].range.end
               ? pointees->zones.items[before - 1]
               : (struct ls_zone){0};
}

/* Of aliases, the one that comes first in the alphabet stands for all. */
static int compare_symbols(const void *left, const void *right, const void *context)
{
    const struct named_address *a = left, *b = right;
    return a->address != b->address ? ls_compare_first_word(a, b, context)
                                    : strcmp(b->name, a->name);
}

/* The variable that begins at `address`, or NULL. */
static const char *variable_at(struct ls_pointees *pointees, const struct ls_subject_module *module,
                               uintptr_t address)
{
    if (!pointees->symbols)
        return NULL;
    struct ls_data_symbols *symbols = &pointees->symbols[module - pointees->subject->modules.items];
    if (!symbols->is_read) {
        struct ls_symbol_walk walk = {.image = &module->image};
        for (struct ls_image_symbol symbol; ls_symbol_next(&walk, &symbol);)
            if (symbol.kind == LS_SYMBOL_DATA && *symbol.name)
                LS_PUSH(pointees->arena, &symbols->list,
                        (struct named_address){symbol.address, symbol.name});
        LS_SORT(&symbols->list, compare_symbols, NULL);
        symbols->is_read = true;
    }
    size_t before = LS_COUNT_UP_TO(&symbols->list, address);
    return before && symbols->list.items[before - 1].address == address
               ? symbols->list.items[before - 1].name
               : NULL;
}

static bool may_be_in_name(char c)
{
    return (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z') || c == '_' ||
           c == '$' || c == '.';
}

/* With "_Z" before it, a type's name demangles as a variable of that name would. */
static const char *type_name_at(const struct ls_pointees *pointees, uintptr_t address)
{
    const struct ls_piece *piece =
        ls_space_piece(&pointees->subject->memory, (struct ls_range){address, address + 2});
    if (!piece || !ls_pointees_search_zone(pointees, address).module)
        return NULL;
    address += *(const char *)ls_piece_at(piece, address) == '*'; /* Marks a local type. */
    const char *name = ls_piece_at(piece, address);
    size_t length = 0, room = ls_min(piece->range.end - address, LONGEST_TYPE_NAME);
    while (length < room && may_be_in_name(name[length]))
        length++;
    bool is_class = (*name >= '1' && *name <= '9') || *name == 'N' || *name == 'S' || *name == 'Z';
    return is_class && length > 1 && length < room && !name[length]
               ? ls_arena_format(pointees->arena, "_Z%s", name)
               : NULL;
}

/* In the Itanium ABI an object points into its virtual table just past two words: the distance to
 * the whole object, and its type_info, which has a virtual table itself and then the name. */
static const char *type_at(struct ls_pointees *pointees, const struct ls_subject_module *module,
                           uintptr_t address)
{
    const struct ls_space *memory = &pointees->subject->memory;
    uintptr_t table = address - 2 * sizeof address;
    const uintptr_t *words =
        address % sizeof address ? NULL : ls_space_at(memory, table, 2 * sizeof address);
    if (!words || words[0])
        return NULL;
    if (ls_pointees_search_zone(pointees, words[1]).module &&
        ls_pointees_search_zone(pointees, ls_space_word(memory, words[1])).module)
        return type_name_at(pointees, ls_space_word(memory, words[1] + sizeof address));
    const char *symbol = words[1] ? NULL : variable_at(pointees, module, table);
    return symbol && !strncmp(symbol, "_ZTV", 4)
               ? ls_arena_format(pointees->arena, "_Z%s", symbol + 4)
               : NULL;
}

static uint32_t examine(struct ls_pointees *pointees, uintptr_t address)
{
    struct ls_zone zone = ls_pointees_search_zone(pointees, address);
    struct ls_pointee pointee = {LS_POINTEE_TYPE, address, type_at(pointees, zone.module, address),
                                 zone.module};
    const char *variable = pointee.name ? NULL : variable_at(pointees, zone.module, address);
    if (variable) {
        pointee.kind = LS_POINTEE_VARIABLE;
        pointee.name = ls_arena_text(pointees->arena, variable, strlen(variable));
    } else if (!pointee.name && zone.is_code) {
        pointee.kind = LS_POINTEE_FUNCTION;
        pointee.name = "";
    }
    return pointee.name && LS_PUSH(pointees->arena, &pointees->list, pointee)
               ? (uint32_t)pointees->list.count - 1
               : TELLS_NOTHING;
}

uint32_t ls_pointee_at(struct ls_pointees *pointees, uintptr_t word)
{
    uint32_t index = ls_map_get(&pointees->by_address, word);
    if (index == LS_NONE) {
        index = examine(pointees, word);
        ls_map_put(&pointees->by_address, pointees->arena, word, index);
    }
    return index == TELLS_NOTHING ? LS_NONE : index;
}
