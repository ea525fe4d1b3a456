/* Suppressions in Valgrind's form. */
#ifndef LS_REPORT_VALGRIND_RULES_H
#define LS_REPORT_VALGRIND_RULES_H

#include "report/model.h"
#include "report/text_file.h"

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

/* Reads the entry whose '{' was the last line. Returns NULL, or what is wrong at `lines->number`.
 */
const char *ls_valgrind_rule_parse(struct ls_valgrind_rule *rule, struct ls_lines *lines,
                                   struct ls_arena *arena);

/* Whether the rule's frames are how the stack begins. */
bool ls_valgrind_rule_matches(const struct ls_valgrind_rule *rule, const struct ls_report *report,
                              const struct ls_stack *stack);

/* Whether a rule with this line can match only stacks that have a frame which the line matches. */
bool ls_valgrind_line_needs_frame(const struct ls_frame_pattern *line);
bool ls_valgrind_line_matches(const struct ls_frame_pattern *line, const struct ls_report *report,
                              const struct ls_frame *frame);

#endif
