#include "scanner/options/options.h"

#include <string.h>

#include "scanner/base/file.h"
#include "scanner/base/system.h"
#include "scanner/names/function_names.h"
#include "scanner/text/lines.h"

#define SEPARATORS " ,:\t\r\n"

enum kind { FLAG, COUNT, TEXT, PATH, CHOICE };
enum { DEEPEST_INCLUDE = 4, LARGEST_INCLUDE = 1 << 20 };

struct row {
    const char *name, *help, *words;
    enum kind kind;
    uint32_t initial, least, most;
    size_t field, given;
};

#define PLACE(name) offsetof(struct ls_options, name), offsetof(struct ls_options, given.name)
#define FLAG_ROW(name, initial, help) {#name, help, "", FLAG, initial, 0, 1, PLACE(name)},
#define COUNT_ROW(name, initial, least, most, help) \
    {#name, help, "", COUNT, initial, least, most, PLACE(name)},
#define TEXT_ROW(name, help) {#name, help, "", TEXT, 0, 0, 0, PLACE(name)},
#define PATH_ROW(name, help) {#name, help, "", PATH, 0, 0, 0, PLACE(name)},
#define CHOICE_ROW(name, words, help) {#name, help, words, CHOICE, 0, 0, 0, PLACE(name)},

static const struct row rows[] = {LS_OPTIONS(FLAG_ROW, COUNT_ROW, TEXT_ROW, PATH_ROW, CHOICE_ROW)};

/* LeakSanitizer's keys that mean nothing here. One that ends in '_' stands for all that begin so.
 */
static const char meaningless_keys[] =
    "allocator_|allow_|can_use_proc_maps_statm|check_printf|clear_shadow_mmap_threshold|"
    "cloak_sanitizer_signal_handlers|compress_stack_depot|coverage|coverage_|cov_|"
    "decorate_proc_maps|demangle|"
    "detect_deadlocks|detect_invalid_join|detect_write_exec|"
    "disable_coredump|dump_|enable_symbolizer_markup|external_symbolizer_path|fast_unwind_|"
    "full_address_space|handle_|hard_rss_limit_mb|heap_profile|html_cov_report|intercept_|"
    "legacy_pthread_cond|log_fallback_to_stderr|log_pointers|log_threads|log_to_syslog|"
    "max_allocation_size_mb|mmap_limit_mb|no_huge_pages_for_shadow|print_cmdline|print_module_map|"
    "resolution|sancov_path|soft_rss_limit_mb|strict_|strip_env|"
    "suppress_equal_pcs|symbolize_|test_only_|thread_suspend_fail|tries|use_detached|"
    "use_madv_dontdump|use_poisoned|use_sigaltstack|"
    /* AddressSanitizer's, for scripts that give all sanitizers the same options. */
    "alloc_dealloc_mismatch|check_initialization_order|detect_container_overflow|"
    "detect_invalid_pointer_pairs|detect_odr_violation|detect_stack_use_after_return|halt_on_error|"
    "new_delete_type_mismatch|print_stacktrace|quarantine_size_mb|verify_asan_link_order";

/* The position of `text` among words separated by '|', or LS_NONE. */
static uint32_t position_among(const char *words, const char *text)
{
    for (uint32_t position = 0; *words; position++) {
        size_t length = strcspn(words, "|");
        if (!strncmp(words, text, length) && (!text[length] || words[length - 1] == '_'))
            return position;
        words += length + (words[length] == '|');
    }
    return LS_NONE;
}

bool ls_parse_flag(const char *text, bool *value)
{
    uint32_t position = position_among("0|1|no|yes|false|true|off|on", text);
    if (position != LS_NONE)
        *value = position % 2;
    return position != LS_NONE;
}

static uint32_t parse_count(const struct row *row, const char *text)
{
    uint64_t value = 0;
    const char *digit = text;
    for (; *digit >= '0' && *digit <= '9' && value <= row->most; digit++)
        value = value * 10 + (uint64_t)(*digit - '0');
    return !*text || *digit || value < row->least || value > row->most ? LS_NONE : (uint32_t)value;
}

const char *ls_absolute_path(struct ls_arena *arena, const char *directory, const char *path)
{
    if (!*path || *path == '/' || !*directory)
        return path;
    return ls_arena_format(arena, "%s/%s", directory, path + (strncmp(path, "./", 2) ? 0 : 2));
}

/* Replaces each % and one of `letters` by the program's name (b), its folder (d) or the id (p). */
static const char *expand(const char *path, const char *letters, struct ls_option_source source)
{
    const char *done = "";
    for (const char *mark = path; source.program && (mark = strchr(mark, '%')); mark++) {
        if (!mark[1] || !strchr(letters, mark[1]))
            continue;
        const char *name = ls_file_name(source.program);
        const char *value = name;
        if (mark[1] == 'd')
            value = ls_arena_text(source.arena, source.program, (size_t)(name - source.program));
        else if (mark[1] == 'p')
            value = ls_arena_format(source.arena, "%d", ls_system_pid());
        done = ls_arena_format(source.arena, "%s%.*s%s", done, (int)(mark - path), path, value);
        path = ++mark + 1;
    }
    return *done ? ls_arena_format(source.arena, "%s%s", done, path) : path;
}

static bool store(struct ls_options *options, const struct row *row, const char *text,
                  struct ls_option_source source)
{
    void *field = (char *)options + row->field;
    if (row->kind == FLAG)
        return ls_parse_flag(text, field);
    if (row->kind == TEXT || row->kind == PATH) {
        if (row->kind == PATH || position_among("suppressions|log_path", row->name) != LS_NONE)
            text = expand(text, "bd", source);
        *(const char **)field =
            row->kind == PATH ? ls_absolute_path(source.arena, source.directory, text) : text;
        return true;
    }
    uint32_t value = row->kind == COUNT ? parse_count(row, text) : position_among(row->words, text);
    if (value != LS_NONE)
        *(uint32_t *)field = value;
    return value != LS_NONE;
}

LS_PRINTF(2, 3) static void warn(struct ls_option_source source, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ls_print(source.warnings, "leakscan: warning: %s: ", source.name);
    ls_vprint(source.warnings, format, arguments);
    ls_write_text(source.warnings, "\n");
    va_end(arguments);
}

/* NOLINTBEGIN(misc-no-recursion): files include each other to a fixed depth. */
static void include(struct ls_options *options, const char *path, bool required,
                    struct ls_option_source source)
{
    struct ls_bytes file;
    struct ls_lines lines;
    path = expand(path, "bdp", source);
    ls_error error = ls_file_read(path, LARGEST_INCLUDE, source.arena, &file);
    if (error && !required)
        return;
    if (error || (error = ls_lines_open(&lines, file, source.arena))) {
        warn(source, "cannot include '%s': %s", path, error);
    } else if (source.depth++ == DEEPEST_INCLUDE) {
        warn(source, "includes are nested too deeply at '%s'", path);
    } else {
        for (const char *line; (line = ls_lines_next(&lines));) {
            source.name = ls_arena_format(source.arena, "%s:%u", path, (unsigned)lines.number);
            ls_options_parse(options, line, source);
        }
    }
}

static void apply(struct ls_options *options, const char *key, const char *value,
                  struct ls_option_source source)
{
    const struct row *row = rows;
    while (row < rows + LS_COUNT_OF(rows) && strcmp(row->name, key) != 0)
        row++;
    if (position_among("include|include_if_exists", key) != LS_NONE)
        include(options, value, !strcmp(key, "include"), source);
    else if (row == rows + LS_COUNT_OF(rows) && position_among(meaningless_keys, key) == LS_NONE)
        warn(source, "unknown option '%s' (help=1 lists them)", key);
    else if (row == rows + LS_COUNT_OF(rows))
        return;
    else if (store(options, row, value, source))
        *((bool *)options + row->given) = true;
    else if (row->kind == CHOICE)
        warn(source, "bad value '%s' for %s, which takes %s", value, key, row->words);
    else
        warn(source, "bad value '%s' for %s, which takes %u to %u", value, key, row->least,
             row->most);
}

void ls_options_parse(struct ls_options *options, const char *text, struct ls_option_source source)
{
    while (text && *(text += strspn(text, SEPARATORS))) {
        /* A file is parsed line by line. */
        if (*text == '#' && source.depth)
            return;
        size_t length = strcspn(text, SEPARATORS "=");
        const char *key = ls_arena_text(source.arena, text, length);
        text += length;
        if (*text != '=') {
            warn(source, "'%s' needs a value, as in %s=1", key, key);
            continue;
        }
        bool quoted = *++text == '"' || *text == '\'';
        const char quote[] = {*text, '\0'};
        length = strcspn(text + quoted, quoted ? quote : SEPARATORS);
        if (quoted && !text[1 + length]) {
            warn(source, "the value of %s lacks its closing quote", key);
            return;
        }
        apply(options, key, ls_arena_text(source.arena, text + quoted, length), source);
        text += length + (quoted ? 2 : 0);
    }
}
/* NOLINTEND(misc-no-recursion) */

void ls_options_reset(struct ls_options *options)
{
    *options = (struct ls_options){0};
    for (const struct row *row = rows; row < rows + LS_COUNT_OF(rows); row++) {
        void *field = (char *)options + row->field;
        if (row->kind == FLAG)
            *(bool *)field = row->initial;
        else if (row->kind == TEXT || row->kind == PATH)
            *(const char **)field = "";
        else
            *(uint32_t *)field = row->initial;
    }
}

void ls_options_describe(struct ls_output *out)
{
    ls_write_text(out, "| Option | Default | Meaning |\n|---|---|---|\n");
    for (const struct row *row = rows; row < rows + LS_COUNT_OF(rows); row++) {
        ls_print(out, "| `%s` | ", row->name);
        if (row->kind == FLAG || row->kind == COUNT)
            ls_print(out, "%u", row->initial);
        ls_print(out, "%.*s | %s", (int)strcspn(row->words, "|"), row->words, row->help);
        for (const char *word = row->words; *word; word += *word == '|') {
            int length = (int)strcspn(word, "|");
            ls_print(out, "%s `%.*s`%s", word == row->words ? " One of" : "", length, word,
                     word[length] ? "," : ".");
            word += length;
        }
        ls_write_text(out, " |\n");
    }
}
