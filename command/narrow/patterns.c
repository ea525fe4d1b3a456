#include "command/narrow/patterns.h"

#include <stdlib.h>
#include <string.h>

#include "scanner/base/output.h"
#include "scanner/names/function_names.h"

/* Whether the pattern matches the text up to its end or up to one of `stops`. fnmatch() would take
 * the brackets of "operator new[]" for a set. */
static bool matches_up_to(const char *pattern, const char *text, const char *stops)
{
    const char *after_star = NULL, *retry = NULL;
    for (;;) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (!*pattern && strchr(stops, *text)) {
            return true;
        } else if (*pattern && *pattern == *text) {
            pattern++;
            text++;
        } else if (after_star && *retry) {
            pattern = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
}

/* The name of a template function begins with its return type, which ends at the last space that is
 * outside brackets and before the parameters. */
static const char *without_return_type(const char *name)
{
    const char *start = name;
    int depth = 0;
    for (const char *at = name; *at && (depth || *at != '('); at++) {
        if (!strncmp(at, "operator", strlen("operator")))
            break;
        depth += (*at == '<') - (*at == '>');
        if (*at == ' ' && !depth)
            start = at + 1;
    }
    return start;
}

static bool is_identifier_of(const char *pattern, const char *name)
{
    struct ls_bytes identifier = ls_name_identifier(name);
    return identifier.size == strlen(pattern) && !memcmp(identifier.data, pattern, identifier.size);
}

/* gcc records no scope for a template that it inlined for a lambda or another local type. */
static bool matches_as_standard(const char *pattern, const struct ls_symbol *symbol)
{
    static const char scope[] = "std::";
    return !strncmp(pattern, scope, strlen(scope)) && ls_is_cxx_library(symbol->file) &&
           matches_up_to(pattern + strlen(scope), symbol->function, "(<.");
}

bool ls_function_matches(const char *pattern, const struct ls_symbol *symbol)
{
    const char *name = symbol->function;
    return *pattern && (matches_up_to(pattern, name, "(<.") ||
                        matches_up_to(pattern, without_return_type(name), "(<.") ||
                        (*symbol->linkage && matches_up_to(pattern, symbol->linkage, ".")) ||
                        is_identifier_of(pattern, name) || matches_as_standard(pattern, symbol));
}

bool ls_module_matches(const char *pattern, const struct ls_module *module)
{
    return *pattern && (matches_up_to(pattern, module->path, "") ||
                        matches_up_to(pattern, ls_file_name(module->path), "."));
}

bool ls_address_matches(const char *pattern, const struct ls_report *report,
                        const struct ls_frame *frame)
{
    pattern += *pattern == '(';
    const char *plus = strrchr(pattern, '+');
    if (!plus || strncmp(plus, "+0x", 3) != 0 || frame->module == LS_NONE || frame->is_hook)
        return false;
    char *end;
    if (strtoull(plus + 1, &end, 16) != frame->offset || (*end && *end != ')'))
        return false;
    char module[LS_PATH_MAX];
    ls_format(module, sizeof module, "%.*s", (int)(plus - pattern), pattern);
    /* Reports leave out a leading "./". */
    const char *path = report->modules.items[frame->module].path;
    return ls_module_matches(module, &report->modules.items[frame->module]) ||
           (!strncmp(path, "./", 2) && !strcmp(path + 2, module));
}
