#include "command/symbols/variables.h"

#include <string.h>

#include "command/analysis/regroup.h"
#include "command/base/must.h"
#include "command/match/identity.h"
#include "command/symbols/debug_info.h"
#include "command/symbols/demangle.h"
#include "scanner/base/sort.h"
#include "scanner/names/symbol_table.h"

/* The parts of one kind in one module. */
struct parts {
    struct ls_root **items;
    size_t count, capacity;
};

static bool is_part(const struct ls_root *root)
{
    return root->words.end && root->module != LS_NONE;
}

static int compare_parts(const void *left, const void *right, const void *context)
{
    (void)context;
    const struct ls_root *a = *(struct ls_root *const *)left;
    const struct ls_root *b = *(struct ls_root *const *)right;
    int order = ls_order(a->module, b->module);
    return order ? order : ls_order(a->kind, b->kind);
}

static struct ls_lookups look_up(const struct ls_debug_info *info, struct parts parts,
                                 struct ls_arena *scratch)
{
    struct ls_lookups lookups = {0};
    LS_FOR_EACH (part, &parts) {
        const struct ls_root *root = *part;
        uint64_t ends[] = {root->words.start, root->words.end - 1, root->rivals.start,
                           root->rivals.end - 1};
        for (size_t at = 0; at < LS_COUNT_OF(ends); at++)
            if (!LS_PUSH(scratch, &lookups, (struct ls_lookup){.address = ends[at]}))
                ls_out_of_memory();
    }
    LS_SORT(&lookups, ls_compare_first_word, NULL);
    bool per_thread = parts.items[0]->kind == LS_ROOT_THREAD_LOCAL;
    ls_debug_info_look_up(info, per_thread ? LS_SYMBOL_THREAD_LOCAL : LS_SYMBOL_DATA, lookups);
    return lookups;
}

static const char *name_at(const struct ls_lookups *lookups, uint64_t address)
{
    return lookups->items[LS_COUNT_UP_TO(lookups, address) - 1].name;
}

static const char *readable(const char *name, const struct ls_root *root, struct ls_arena *arena)
{
    return name ? ls_demangle(ls_arena_text(arena, name, strlen(name)), arena) : root->name;
}

/* Rivals that lie in the part's own variable are dropped: it shares nothing with itself. */
static void name_part(struct ls_root *root, const struct ls_lookups *lookups,
                      struct ls_arena *arena)
{
    const char *first = name_at(lookups, root->words.start);
    const char *last = name_at(lookups, root->words.end - 1);
    if (first && first == last && first == name_at(lookups, root->rivals.start) &&
        first == name_at(lookups, root->rivals.end - 1))
        root->rivals = (struct ls_extent){0};
    root->name = first == last ? readable(first, root, arena)
                               : ls_arena_format(arena, "%s ... %s", readable(first, root, arena),
                                                 readable(last, root, arena));
}

static void name_parts(struct parts parts, struct ls_debug_search *search, struct ls_arena *arena)
{
    struct ls_debug_info *info =
        ls_debug_info_open(&search->report->modules.items[parts.items[0]->module], search);
    struct ls_lookups lookups = {0};
    if (info)
        lookups = look_up(info, parts, search->arena);
    bool named = false;
    LS_FOR_EACH (part, &parts)
        named |= info && (name_at(&lookups, (*part)->words.start) ||
                          name_at(&lookups, (*part)->words.end - 1));
    LS_FOR_EACH (part, &parts) {
        if (named)
            name_part(*part, &lookups, arena);
        else
            (*part)->rivals = (struct ls_extent){0};
    }
    if (info)
        ls_debug_info_close(info);
}

/* Returns each root's new index. */
static uint32_t *join_parts(struct ls_report *report, struct ls_arena *scratch)
{
    uint32_t *moved = LS_MUST_NEW(scratch, uint32_t, report->roots.count);
    struct ls_map known = {0};
    size_t kept = 0;
    for (size_t at = 0; at < report->roots.count; at++) {
        struct ls_root root = report->roots.items[at];
        uint64_t key = ls_key_number(ls_key_number(ls_key_text(root.kind, root.name), root.module),
                                     root.thread);
        moved[at] = is_part(&root) ? ls_must_intern(&known, scratch, key, kept) : (uint32_t)kept;
        if (moved[at] == kept)
            report->roots.items[kept++] = root;
        ls_extent_cover(&report->roots.items[moved[at]].rivals, root.rivals);
    }
    report->roots.count = kept;
    return moved;
}

static void settle_contests(struct ls_report *report, const uint32_t *moved)
{
    LS_FOR_EACH (holder, &report->holders) {
        struct ls_amount own = holder->contested;
        holder->contested = (struct ls_amount){0};
        if (report->roots.items[moved[holder->root]].rivals.end)
            continue;
        ls_amount_add(&holder->alone, own);
        ls_amount_add(&holder->shared, (struct ls_amount){-own.bytes, -own.blocks});
    }
    LS_FOR_EACH (root, &report->roots)
        root->words = root->rivals = (struct ls_extent){0};
}

void ls_name_variables(struct ls_report *report, const char *const debug_folders[],
                       struct ls_arena *arena)
{
    struct ls_arena scratch = {0};
    struct parts parts = {0};
    LS_FOR_EACH (root, &report->roots)
        if (is_part(root) && !LS_PUSH(&scratch, &parts, root))
            ls_out_of_memory();
    if (!parts.count)
        return;
    LS_SORT(&parts, compare_parts, NULL);
    struct ls_debug_search search = ls_debug_search_for(report, debug_folders, &scratch);
    for (size_t start = 0, end = 0; start < parts.count; start = end) {
        while (end < parts.count && !compare_parts(&parts.items[start], &parts.items[end], NULL))
            end++;
        name_parts((struct parts){parts.items + start, end - start, 0}, &search, arena);
    }
    const uint32_t *moved = join_parts(report, &scratch);
    settle_contests(report, moved);
    ls_regroup_holders(report, moved, &scratch);
    ls_arena_release(&scratch);
}
