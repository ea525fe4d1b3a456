#include "scanner/suppress/valgrind_rules.h"

#include <string.h>

#include "scanner/base/hash.h"
#include "scanner/names/function_names.h"

/* What Valgrind calls a function or module without a name. */
#define UNKNOWN "???"

/* One line of the stack as Valgrind would show it. */
struct place {
    const struct ls_symbol *symbol;
    const char *module;
    struct ls_aliases aliases; /* Of the outermost function. */
    bool is_hook, inlined;
};

/* A constructor or destructor has several mangled names, C1 to C4, for one piece of code. */
static bool is_same_letter(const char *glob, const char *at, const char *text, const char *letter)
{
    return *at == '?' || *at == *letter ||
           (at > glob && letter > text && at[-1] == letter[-1] && strchr("CD", at[-1]) &&
            *at >= '1' && *at <= '4' && *letter >= '1' && *letter <= '4' && at[1] &&
            strchr("EIB", at[1]) && ls_name_is_mangled(text));
}

/* What is left of the pattern when the text ends, or NULL if the text does not fit. */
static const char *rest_of_glob(const char *glob, const char *text)
{
    const char *after_star = NULL;
    const char *swallowed = NULL;
    const char *at = glob;
    for (const char *letter = text; *letter;) {
        if (*at == '*') {
            after_star = ++at;
            swallowed = letter;
        } else if (is_same_letter(glob, at, text, letter)) {
            at++;
            letter++;
        } else if (after_star) {
            at = after_star;
            letter = ++swallowed;
        } else {
            return NULL;
        }
    }
    return at + strspn(at, "*");
}

static bool matches_glob(const char *glob, const char *text)
{
    const char *rest = rest_of_glob(glob, text);
    return rest && !*rest;
}

/* Valgrind follows links, so it knows libz.so.1 as libz.so.1.2.13. */
static bool matches_library(const char *glob, const char *path)
{
    const char *rest = rest_of_glob(glob, path);
    if (!rest || !*rest)
        return rest != NULL;
    const char *suffix = strstr(glob, ".so");
    return suffix && suffix < rest && *rest == '.' && !rest[strspn(rest, ".0123456789*?")];
}

/* Valgrind's own allocation functions call each other, so one hook can be two of its frames,
 * or just the inner one where the call is a jump. */
static const char *const calls[][2] = {
    {"reallocarray", "realloc"}, {"posix_memalign", "memalign"}, {"aligned_alloc", "memalign"},
    {"valloc", "memalign"},      {"pvalloc", "memalign"},
};

static const char *inner_allocator(const char *hook)
{
    for (size_t i = 0; i < LS_COUNT_OF(calls); i++)
        if (!strcmp(hook, calls[i][0]))
            return calls[i][1];
    return NULL;
}

/* Innermost first. Only a realloc of NULL goes on to malloc, and its linker's name says so. */
static struct ls_aliases inner_allocators(const struct ls_symbol *hook, struct ls_arena *arena)
{
    struct ls_aliases names = {0};
    const char *inner = inner_allocator(hook->function);
    if (!strcmp(hook->linkage, "malloc"))
        LS_PUSH(arena, &names, hook->linkage);
    if (inner)
        LS_PUSH(arena, &names, inner);
    return names;
}

/* Valgrind knows an inlined function by its bare name, with any template arguments. */
static bool matches_inlined_name(const char *glob, const char *function)
{
    struct ls_bytes wanted = ls_name_identifier(glob);
    struct ls_bytes found = ls_name_identifier(function);
    bool is_bare = (const char *)wanted.data == glob;
    return !strcmp(glob, "UnknownInlinedFun") ||
           (is_bare && wanted.size == found.size && !memcmp(glob, found.data, found.size));
}

static bool matches_function(const char *glob, const struct place *place)
{
    const char *function = *place->symbol->function ? place->symbol->function : UNKNOWN;
    if (!strcmp(glob, "(below main)"))
        return !strncmp(function, "__libc_start", 12) || !strcmp(function, "_start") ||
               (!*place->symbol->function && !strncmp(ls_file_name(place->module), "libc.so", 7));
    /* Valgrind refuses clone3, so its threads begin in clone. */
    if (!strcmp(glob, "clone") && (!strcmp(function, "clone3") || !strcmp(function, "__clone3")))
        return true;
    for (size_t i = 0; !place->inlined && i < place->aliases.count; i++)
        if (matches_glob(glob, place->aliases.items[i]))
            return true;
    return (*place->symbol->linkage && matches_glob(glob, place->symbol->linkage)) ||
           matches_glob(glob, function) || (place->inlined && matches_inlined_name(glob, function));
}

static bool matches_module(const char *glob, const struct place *place)
{
    if (place->is_hook)
        return strstr(glob, "vgpreload") || matches_glob(glob, "/valgrind/vgpreload_memcheck.so");
    if (matches_library(glob, place->module))
        return true;
    /* On most systems /lib is a link too. */
    return !strncmp(glob, "/usr/lib", 8) && matches_library(glob + 4, place->module);
}

static bool matches_place(const struct ls_frame_pattern *pattern, const struct place *place)
{
    if (pattern->by == LS_BY_FUNCTION)
        return matches_function(pattern->glob, place);
    if (pattern->by == LS_BY_MODULE)
        return matches_module(pattern->glob, place);
    if (place->is_hook)
        return matches_glob(pattern->glob, "vg_replace_malloc.c");
    return (!pattern->line || pattern->line == place->symbol->line) &&
           (matches_glob(pattern->glob, ls_file_name(place->symbol->file)) ||
            matches_glob(pattern->glob, place->symbol->file));
}

static struct place innermost_place(struct ls_valgrind_tree *tree, const struct ls_frame *frame)
{
    static const struct ls_symbol unnamed = {"", "", "", 0};
    const struct ls_report *report = tree->report;
    const struct ls_symbol *symbol = frame->symbol_count ? frame->symbols : &unnamed;
    return (struct place){
        .symbol = symbol,
        .module = frame->module == LS_NONE ? UNKNOWN : report->modules.items[frame->module].path,
        .aliases = frame->is_hook ? inner_allocators(symbol, tree->arena)
                                  : tree->aliases[frame - report->frames.items],
        .is_hook = frame->is_hook};
}

/* Node 0 is the root, and so stands for none in the links. */
struct ls_valgrind_node {
    const struct ls_frame_pattern *line;
    uint32_t child, sibling; /* The lines that can follow, */
    uint32_t wildcard;       /* other than a "...". */
    uint32_t rule[2];        /* The first that ends here, for indirect and for direct leaks. */
    uint64_t listed_in_round;
};

/* Where one frame leads from one node: to a run of `targets`, and past the ends of these rules. */
struct ls_valgrind_move {
    size_t first, end;
    uint32_t rule[2];
};

static bool add_node(struct ls_valgrind_tree *tree, const struct ls_frame_pattern *line)
{
    return LS_PUSH(tree->arena, &tree->nodes,
                   (struct ls_valgrind_node){line, .rule = {LS_NONE, LS_NONE}});
}

static uint64_t branch_key(uint32_t parent, const struct ls_frame_pattern *line)
{
    const uint32_t rest[] = {parent, line->by, line->line};
    return ls_hash_bytes(line->glob, strlen(line->glob), ls_hash_bytes(rest, sizeof rest, 0));
}

/* Gives the root when memory runs out. */
static uint32_t branch(struct ls_valgrind_tree *tree, uint32_t parent,
                       const struct ls_frame_pattern *line)
{
    uint64_t key = branch_key(parent, line);
    uint32_t node = ls_map_get(&tree->branches, key);
    if (node != LS_NONE)
        return node;
    node = (uint32_t)tree->nodes.count;
    if (!add_node(tree, line) || !ls_map_put(&tree->branches, tree->arena, key, node))
        return 0;
    struct ls_valgrind_node *above = &tree->nodes.items[parent];
    uint32_t *link = line->by == LS_ANY_FRAMES ? &above->wildcard : &above->child;
    tree->nodes.items[node].sibling = *link;
    return *link = node;
}

static void keep_first(uint32_t first[2], const uint32_t other[2])
{
    for (int direct = 0; direct <= 1; direct++)
        first[direct] = (uint32_t)ls_min(first[direct], other[direct]);
}

void ls_valgrind_tree_add(struct ls_valgrind_tree *tree, const struct ls_valgrind_rule *rule,
                          uint32_t number)
{
    if (!tree->nodes.count && !add_node(tree, NULL))
        return;
    uint32_t node = 0;
    LS_FOR_EACH (line, &rule->frames)
        node = branch(tree, node, line);
    keep_first(tree->nodes.items[node].rule,
               (uint32_t[]){rule->indirect ? number : LS_NONE, rule->direct ? number : LS_NONE});
}

/* Listing a node once a round keeps any number of "..." lines from taking exponential time. */
static void list(struct ls_valgrind_tree *tree, struct ls_valgrind_list *nodes, uint32_t index)
{
    struct ls_valgrind_node *node = &tree->nodes.items[index];
    if (node->child && node->listed_in_round != tree->round)
        LS_PUSH(tree->arena, nodes, index);
    node->listed_in_round = tree->round;
}

/* Each "..." that follows may stand for nothing. */
static void enter(struct ls_valgrind_tree *tree, struct ls_valgrind_list *nodes, uint32_t node,
                  uint32_t rule[2])
{
    do {
        keep_first(rule, tree->nodes.items[node].rule);
        list(tree, nodes, node);
    } while ((node = tree->nodes.items[node].wildcard));
}

/* An optional place may also be left out by the rule. */
static void advance(struct ls_valgrind_tree *tree, struct ls_valgrind_move *move,
                    const struct place *place, bool optional)
{
    const struct ls_valgrind_node *nodes = tree->nodes.items;
    size_t end = tree->targets.count;
    tree->round++;
    for (size_t at = move->first; at < end; at++) {
        uint32_t node = tree->targets.items[at];
        if (optional || (node && nodes[node].line->by == LS_ANY_FRAMES))
            list(tree, &tree->targets, node);
        for (uint32_t child = nodes[node].child; child; child = nodes[child].sibling)
            if (matches_place(nodes[child].line, place))
                enter(tree, &tree->targets, child, move->rule);
    }
    move->first = end;
}

/* For a rule that names both the inner function and the outer one. It must name the inner one
 * outright: a wildcard that matched it would shift the rest. */
static void pass_inner_allocators(struct ls_valgrind_tree *tree, size_t first,
                                  const struct ls_aliases *names)
{
    LS_FOR_EACH (name, names) {
        const struct ls_frame_pattern line = {LS_BY_FUNCTION, *name, 0};
        for (size_t at = first, end = tree->targets.count; at < end; at++) {
            uint32_t node = ls_map_get(&tree->branches, branch_key(tree->targets.items[at], &line));
            if (node != LS_NONE)
                LS_PUSH(tree->arena, &tree->targets, node);
        }
    }
}

static struct ls_valgrind_move work_out_move(struct ls_valgrind_tree *tree, uint32_t node,
                                             const struct ls_frame *frame)
{
    struct ls_valgrind_move move = {tree->targets.count, .rule = {LS_NONE, LS_NONE}};
    struct place place = innermost_place(tree, frame);
    LS_PUSH(tree->arena, &tree->targets, node);
    if (frame->is_hook && !node)
        pass_inner_allocators(tree, move.first, &place.aliases);
    /* A rule may have been written with inlined frames or without. */
    for (uint32_t left = frame->is_hook ? 1 : frame->symbol_count;; left--, place.symbol++) {
        place.inlined = left > 1;
        advance(tree, &move, &place, place.inlined);
        if (!place.inlined)
            break;
    }
    move.end = tree->targets.count;
    return move;
}

/* The move's index, or LS_NONE when memory runs out. */
static uint32_t move_from(struct ls_valgrind_tree *tree, uint32_t node, uint32_t frame)
{
    uint64_t key = (uint64_t)node << 32 | frame;
    uint32_t index = ls_map_get(&tree->known_moves, key);
    if (index != LS_NONE)
        return index;
    index = (uint32_t)tree->moves.count;
    return LS_PUSH(tree->arena, &tree->moves,
                   work_out_move(tree, node, &tree->report->frames.items[frame])) &&
                   ls_map_put(&tree->known_moves, tree->arena, key, index)
               ? index
               : LS_NONE;
}

uint32_t ls_valgrind_tree_match(struct ls_valgrind_tree *tree, const struct ls_stack *stack,
                                bool direct)
{
    uint32_t rule[2] = {LS_NONE, LS_NONE};
    tree->reached.count = 0;
    tree->round++;
    if (tree->nodes.count && stack->depth)
        enter(tree, &tree->reached, 0, rule);
    for (uint32_t depth = 0; tree->reached.count && depth < stack->depth; depth++) {
        tree->taken.count = 0;
        LS_FOR_EACH (node, &tree->reached)
            LS_PUSH(tree->arena, &tree->taken, move_from(tree, *node, stack->frames[depth]));
        if (tree->arena->failed)
            return LS_NONE;
        tree->reached.count = 0;
        tree->round++;
        LS_FOR_EACH (index, &tree->taken) {
            const struct ls_valgrind_move *move = &tree->moves.items[*index];
            keep_first(rule, move->rule);
            for (size_t at = move->first; at < move->end; at++)
                list(tree, &tree->reached, tree->targets.items[at]);
        }
    }
    return rule[direct];
}
