/* Lines and inlined functions from DWARF, with libdw.
 *
 * libdw's own searches by address miss clang's output, which has no .debug_aranges, and inlined
 * functions in namespaces, LTO and split DWARF. So the units are indexed here, and so are the
 * functions of each unit when an address first falls into it. */
#include "command/symbols/debug_info.h"

#include <dwarf.h>
#include <stdlib.h>

#include "command/symbols/linux/find_files.h"
#include "command/symbols/linux/split_dwarf.h"
#include "scanner/base/cursor.h"
#include "scanner/base/sort.h"
#include "scanner/names/symbol_table.h"

enum { DEEPEST_NESTING = 512, MOST_ORIGINS = 16 };

/* A stretch of code, and the position of the unit or scope that it belongs to. */
struct span {
    uintptr_t start, end;
    uint32_t owner;
};

struct spans {
    struct span *items;
    size_t count, capacity;
};

/* A function, or an inlined call of one. */
struct scope {
    Dwarf_Die die;
    uint32_t caller; /* The scope that it was inlined into, or LS_NONE. */
};

struct unit {
    Dwarf_Die die;
    bool indexed;
    LS_VECTOR(struct scope) scopes;
    struct spans spans;
};

struct ls_debug_info {
    struct ls_arena arena;
    struct ls_elf_file file, shared_file;
    struct ls_image mini;
    bool has_mini;
    Dwarf *dwarf, *shared_dwarf;
    LS_VECTOR(struct unit) units;
    struct spans spans;
};

/* Gives false if the entry has no code. */
static bool add_spans(struct ls_debug_info *info, struct spans *spans, Dwarf_Die *die, size_t owner)
{
    size_t before = spans->count;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        /* Functions that the linker dropped claim to be at address 0. */
        if (start >= info->file.code_start && start < end)
            LS_PUSH(&info->arena, spans, (struct span){start, end, (uint32_t)owner});
    return spans->count > before;
}

/* Of scopes that start together, the inner one was found later. */
static int compare_spans(const void *left, const void *right, const void *context)
{
    int order = ls_compare_first_word(left, right, context);
    return order
               ? order
               : ls_order(((const struct span *)left)->owner, ((const struct span *)right)->owner);
}

/* The units that share a template's code all claim it. Its symbol came from the first of them. */
static int compare_unit_spans(const void *left, const void *right, const void *context)
{
    int order = ls_compare_first_word(left, right, context);
    return order ? order : -compare_spans(left, right, context);
}

static const struct span *last_span_up_to(const struct spans *spans, uint64_t address)
{
    size_t count = LS_COUNT_UP_TO(spans, address);
    return count ? &spans->items[count - 1] : NULL;
}

static void index_units(struct ls_debug_info *info)
{
    Dwarf_Die die;
    for (Dwarf_CU *cu = NULL; !dwarf_get_units(info->dwarf, cu, &cu, NULL, NULL, &die, NULL);)
        if (die.addr && LS_RESERVE(&info->arena, &info->units, 1) &&
            add_spans(info, &info->spans, &die, info->units.count))
            info->units.items[info->units.count++] = (struct unit){.die = die};
    LS_SORT(&info->spans, compare_unit_spans, NULL);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST_NESTING. */
static void index_children(struct ls_debug_info *info, struct unit *unit, Dwarf_Die *parent,
                           uint32_t enclosing, unsigned nesting)
{
    Dwarf_Die die;
    if (nesting > DEEPEST_NESTING || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        uint32_t inner = enclosing;
        if ((tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) &&
            LS_RESERVE(&info->arena, &unit->scopes, 1) &&
            add_spans(info, &unit->spans, &die, unit->scopes.count)) {
            inner = (uint32_t)unit->scopes.count++;
            unit->scopes.items[inner] =
                (struct scope){die, tag == DW_TAG_subprogram ? LS_NONE : enclosing};
        } else if (tag == DW_TAG_inlined_subroutine) {
            continue;
        }
        index_children(info, unit, &die, inner, nesting + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static void index_scopes(struct ls_debug_info *info, struct unit *unit)
{
    Dwarf_Die whole = ls_whole_unit(&info->file, &unit->die);
    index_children(info, unit, &whole, LS_NONE, 0);
    LS_SORT(&unit->spans, compare_spans, NULL);
    unit->indexed = true;
}

/* Scopes nest, so the innermost one is the last to start or else one of its callers. */
static uint32_t innermost_scope(const struct unit *unit, uint64_t address)
{
    const struct span *span = last_span_up_to(&unit->spans, address);
    uint32_t scope = span ? span->owner : LS_NONE;
    while (scope != LS_NONE && dwarf_haspc(&unit->scopes.items[scope].die, address) != 1)
        scope = unit->scopes.items[scope].caller;
    return scope;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* Moves to the entry that this one is an instance or the definition of. dwarf_attr_integrate()
 * would do that, but libdw 0.188 looks for DWARF 5's references to a shared file in the file
 * itself. */
static bool go_to_origin(Dwarf_Die *die)
{
    Dwarf_Attribute link;
    if (!dwarf_attr(die, DW_AT_abstract_origin, &link) &&
        !dwarf_attr(die, DW_AT_specification, &link))
        return false;
    if (link.form != DW_FORM_ref_sup4 && link.form != DW_FORM_ref_sup8)
        return dwarf_formref_die(&link, die);
    size_t size = link.form == DW_FORM_ref_sup4 ? 4 : 8;
    struct ls_cursor offset = ls_cursor_over(link.valp, size);
    return dwarf_offdie(dwarf_getalt(dwarf_cu_getdwarf(link.cu)), ls_cursor_uint(&offset, size),
                        die);
}

static const char *text_of(const Dwarf_Die *entry, unsigned name)
{
    Dwarf_Die die = *entry;
    Dwarf_Attribute attribute;
    for (int step = 0; !dwarf_attr(&die, name, &attribute); step++)
        if (step == MOST_ORIGINS || !go_to_origin(&die))
            return "";
    return or_empty(dwarf_formstring(&attribute));
}

static bool number_of(Dwarf_Die *die, unsigned name, Dwarf_Word *number)
{
    Dwarf_Attribute attribute;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), number) == 0;
}

static struct ls_source_place nowhere_in(struct unit *unit)
{
    return (struct ls_source_place){"", "", text_of(&unit->die, DW_AT_comp_dir), "", 0};
}

static struct ls_source_place place_of_code(struct unit *unit, uint64_t address)
{
    struct ls_source_place place = nowhere_in(unit);
    Dwarf_Line *line = dwarf_getsrc_die(&unit->die, address);
    int number;
    if (line && dwarf_lineno(line, &number) == 0) {
        place.file = or_empty(dwarf_linesrc(line, NULL, NULL));
        place.line = (uint32_t)number;
    }
    return place;
}

static struct ls_source_place place_of_call(struct unit *unit, Dwarf_Die *inlined)
{
    struct ls_source_place place = nowhere_in(unit);
    Dwarf_Files *files;
    Dwarf_Word number;
    if (number_of(inlined, DW_AT_call_file, &number) &&
        !dwarf_getsrcfiles(&unit->die, &files, NULL))
        place.file = or_empty(dwarf_filesrc(files, number, NULL, NULL));
    if (number_of(inlined, DW_AT_call_line, &number))
        place.line = (uint32_t)number;
    return place;
}

static void name_place(struct ls_source_place *place, Dwarf_Die *function)
{
    place->name = text_of(function, DW_AT_name);
    place->linkage = text_of(function, DW_AT_linkage_name);
    if (!*place->linkage)
        place->linkage = text_of(function, DW_AT_MIPS_linkage_name);
}

static struct unit *unit_around(struct ls_debug_info *info, uint64_t address)
{
    const struct span *span = last_span_up_to(&info->spans, address);
    if (!span || address >= span->end)
        return NULL;
    struct unit *unit = &info->units.items[span->owner];
    if (!unit->indexed)
        index_scopes(info, unit);
    return unit;
}

bool ls_debug_info_returns_pointer(struct ls_debug_info *info, uint64_t address)
{
    struct unit *unit = unit_around(info, address);
    uint32_t at = unit ? innermost_scope(unit, address) : LS_NONE;
    if (at == LS_NONE)
        return false;
    while (unit->scopes.items[at].caller != LS_NONE)
        at = unit->scopes.items[at].caller;
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    return dwarf_formref_die(
               dwarf_attr_integrate(&unit->scopes.items[at].die, DW_AT_type, &attribute), &type) &&
           dwarf_peel_type(&type, &type) == 0 && dwarf_tag(&type) == DW_TAG_pointer_type;
}

size_t ls_debug_info_places(struct ls_debug_info *info, uint64_t address,
                            struct ls_source_place places[], size_t capacity)
{
    struct unit *unit = unit_around(info, address);
    if (!unit)
        return 0;
    size_t last = 0;
    places[0] = place_of_code(unit, address);
    for (uint32_t at = innermost_scope(unit, address); at != LS_NONE;) {
        struct scope *scope = &unit->scopes.items[at];
        name_place(&places[last], &scope->die);
        at = scope->caller;
        if (at != LS_NONE) {
            last += last + 1 < capacity;
            places[last] = place_of_call(unit, &scope->die);
        }
    }
    return last || *places->file || *places->name ? last + 1 : 0;
}

static void open_shared_dwarf(struct ls_debug_info *info, struct ls_debug_search *search)
{
    ls_find_shared_file(&info->file, search, &info->shared_file);
    info->shared_dwarf = ls_elf_file_dwarf(&info->shared_file);
    if (info->shared_dwarf)
        dwarf_setalt(info->dwarf, info->shared_dwarf);
}

struct ls_debug_info *ls_debug_info_open(const struct ls_module *module,
                                         struct ls_debug_search *search)
{
    struct ls_debug_info *info = calloc(1, sizeof *info);
    if (!info || !ls_find_module_file(module, search, &info->file)) {
        free(info);
        return NULL;
    }
    info->dwarf = ls_elf_file_dwarf(&info->file);
    info->has_mini =
        !info->file.has_symtab && ls_elf_file_mini_debug_info(&info->file, &info->mini);
    search->progress();
    if (info->dwarf) {
        open_shared_dwarf(info, search);
        index_units(info);
    }
    return info;
}

void ls_debug_info_close(struct ls_debug_info *info)
{
    dwarf_end(info->dwarf);
    dwarf_end(info->shared_dwarf);
    ls_elf_file_close(&info->file);
    ls_elf_file_close(&info->shared_file);
    ls_arena_release(&info->arena);
    free(info);
}

void ls_debug_info_look_up(const struct ls_debug_info *info, enum ls_image_symbol_kind kind,
                           struct ls_lookups lookups)
{
    ls_look_up_symbols(&info->file.image, kind, lookups);
    if (info->has_mini)
        ls_look_up_symbols(&info->mini, kind, lookups);
}
