#include "command/suite/choice.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>

#include "command/launch/program.h"
#include "scanner/names/function_names.h"

static bool matches_any(struct ls_words patterns, const char *path, const char *directory)
{
    size_t length = strlen(directory);
    const char *below =
        !strncmp(path, directory, length) && path[length] == '/' ? path + length + 1 : NULL;
    LS_FOR_EACH (pattern, &patterns) {
        const char *relative = *pattern + (strncmp(*pattern, "./", 2) ? 0 : 2);
        if (!fnmatch(*pattern, path, 0) || !fnmatch(*pattern, ls_file_name(path), 0) ||
            (below && !fnmatch(relative, below, 0)))
            return true;
    }
    return false;
}

static enum ls_standing standing_of_path(const struct ls_choice *choice, const char *path)
{
    if (matches_any(choice->skip, path, choice->directory))
        return LS_COUNTS_NOT;
    if (choice->only.count)
        return matches_any(choice->only, path, choice->directory) ? LS_COUNTS_WHOLLY
                                                                  : LS_COUNTS_NOT;
    bool is_named = choice->named && !strcmp(path, choice->named);
    return is_named || ls_is_user_code(path) ? LS_COUNTS_WHOLLY : LS_COUNTS_IN_USER_CODE;
}

const char *ls_real_program(const char *name, struct ls_arena *arena)
{
    struct ls_program found;
    char path[PATH_MAX];
    bool is_found =
        !ls_program_find(&found, (struct ls_words){&name, 1}, arena) && realpath(found.path, path);
    return is_found ? ls_arena_text(arena, path, strlen(path)) : name;
}

enum ls_standing ls_standing_of(const struct ls_choice *choice, const char *program)
{
    if (*program == '/')
        return standing_of_path(choice, program);
    /* One that never had the runtime is known only by the name that it was started under. */
    struct ls_arena scratch = {0};
    enum ls_standing standing = standing_of_path(choice, ls_real_program(program, &scratch));
    ls_arena_release(&scratch);
    return standing;
}

struct ls_amount ls_keep_users_leaks(struct ls_report *report, struct ls_arena *scratch)
{
    struct ls_amount left_out = {0};
    bool *is_users = LS_NEW(scratch, bool, report->modules.count);
    if (!is_users)
        return left_out;
    for (size_t at = 0; at < report->modules.count; at++)
        is_users[at] = ls_is_user_code(report->modules.items[at].path);
    LS_FOR_EACH (stack, &report->stacks) {
        bool counts = false;
        for (uint32_t depth = 0; depth < stack->depth && !counts; depth++) {
            uint32_t module = report->frames.items[stack->frames[depth]].module;
            counts = module != LS_NONE && is_users[module];
        }
        if (counts)
            continue;
        struct ls_amount *totals = stack->totals;
        ls_amount_add(&left_out, totals[LS_DIRECT]);
        ls_amount_add(&left_out, totals[LS_INDIRECT]);
        totals[LS_DIRECT] = totals[LS_INDIRECT] = totals[LS_HELD] = totals[LS_CYCLE] =
            totals[LS_SUPPRESSED] = (struct ls_amount){0};
    }
    return left_out;
}
