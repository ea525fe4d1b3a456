/* Suppressions in Valgrind's form. */
#ifndef LS_SUPPRESS_VALGRIND_RULES_H
#define LS_SUPPRESS_VALGRIND_RULES_H

#include "scanner/base/map.h"
#include "scanner/model/model.h"
#include "scanner/suppress/aliases.h"
#include "scanner/text/lines.h"

struct ls_frame_pattern {
    enum { LS_ANY_FRAMES, LS_BY_FUNCTION, LS_BY_MODULE, LS_BY_SOURCE } by;
    const char *glob;
    uint32_t line; /* For a source file; 0 matches any. */
};

struct ls_valgrind_rule {
    const char *name;
    bool about_leaks; /* False for the entries of other tools and errors. */
    bool direct, indirect;
    LS_VECTOR(struct ls_frame_pattern) frames;
};

/* Valgrind's own limit. */
enum { LS_MOST_FRAME_PATTERNS = 500 };

/* Reads the entry whose '{' was the last line. An error is about `lines->number`.
 */
ls_error ls_valgrind_rule_parse(struct ls_valgrind_rule *rule, struct ls_lines *lines,
                                struct ls_arena *arena);

struct ls_valgrind_list {
    uint32_t *items;
    size_t count, capacity;
};

/* Rules as a tree of their lines, so that a stack is followed through all of them at once. Stacks
 * share most of their frames, so it remembers where each frame leads from each node.
 * Zeroed but for the first three members, it is empty. */
struct ls_valgrind_tree {
    const struct ls_report *report;
    struct ls_arena *arena;
    const struct ls_aliases *aliases; /* Of each frame. */
    LS_VECTOR(struct ls_valgrind_node) nodes;
    LS_VECTOR(struct ls_valgrind_move) moves;
    struct ls_map branches, known_moves;
    struct ls_valgrind_list targets;        /* Of all moves. */
    struct ls_valgrind_list reached, taken; /* The nodes and moves of the stack at hand. */
    uint64_t round;
};

/* Rules are added before the first match, and must outlive the tree. */
void ls_valgrind_tree_add(struct ls_valgrind_tree *tree, const struct ls_valgrind_rule *rule,
                          uint32_t number);

/* The lowest number of a rule whose frames are how the stack begins, or LS_NONE. */
uint32_t ls_valgrind_tree_match(struct ls_valgrind_tree *tree, const struct ls_stack *stack,
                                bool direct);

#endif
