#include <unistd.h>

#include "test/unit/runtime/parsed_options.h"

#define WARNING(text) "leakscan: warning: X: " text "\n"

static void starts_from_the_defaults(void)
{
    CHECK_TEXT(parse(NULL), "");
    CHECK_TEXT(parse(" ,:\t\r\n"), "");
    CHECK(options.detect_leaks && !options.profile && !options.given.exitcode);
    CHECK(options.exitcode == 23 && options.malloc_context_size == 30);
    CHECK_TEXT(options.save, "");
}

static void reads_every_kind(void)
{
    CHECK_TEXT(parse("exitcode=1,exitcode=255:profile=yes use_tls=false\tcolor=never\r\n"
                     "log_path='a b:c',log_suffix=\"it's\" suppressions=a=b save=./s baseline=/b"),
               "");
    CHECK(options.exitcode == 255 && options.profile && !options.use_tls && options.color == 2);
    CHECK(options.given.exitcode && options.given.use_tls && !options.given.use_stacks);
    CHECK_TEXT(options.log_path, "a b:c");
    CHECK_TEXT(options.log_suffix, "it's");
    CHECK_TEXT(options.suppressions, "a=b");
    CHECK_TEXT(options.save, "/start/s");
    CHECK_TEXT(options.baseline, "/b");
    CHECK_TEXT(parse("save=x save="), "");
    CHECK_TEXT(options.save, "");
}

static void keeps_the_old_value_after_a_bad_one(void)
{
    static const char *const bad[] = {
        "256", "-1", "", "1x", "0x1", "4294967297", "18446744073709551617"};
    for (size_t i = 0; i < LS_COUNT_OF(bad); i++) {
        char text[100];
        char warning[200];
        ls_format(text, sizeof text, "exitcode=7 exitcode=%s profile=1", bad[i]);
        ls_format(warning, sizeof warning,
                  WARNING("bad value '%s' for exitcode, which takes 0 to 255"), bad[i]);
        CHECK_TEXT(parse(text), warning);
        CHECK(options.exitcode == 7 && options.profile);
    }
    CHECK_TEXT(parse("color=al"),
               WARNING("bad value 'al' for color, which takes auto|always|never"));
    CHECK(*parse("color=alwayss") && *parse("command_timeout_ms=0") && *parse("use_tls=10"));
    CHECK(options.use_tls && !options.given.use_tls);
}

static void names_what_it_cannot_use(void)
{
    CHECK_TEXT(parse("exitcod=1"), WARNING("unknown option 'exitcod' (help=1 lists them)"));
    CHECK_TEXT(parse("=1"), WARNING("unknown option '' (help=1 lists them)"));
    CHECK_TEXT(parse("profile exitcode=3"), WARNING("'profile' needs a value, as in profile=1"));
    CHECK(!options.profile && options.exitcode == 3);
    CHECK_TEXT(parse("exitcode=3 save='"), WARNING("the value of save lacks its closing quote"));
    CHECK(options.exitcode == 3 && !options.given.save);
    CHECK_TEXT(parse("fast_unwind_on_malloc=0:handle_segv=0:tries=2:halt_on_error=1"), "");
}

static void includes_files_to_a_fixed_depth(void)
{
    char path[] = "options-XXXXXX";
    char text[100];
    int fd = mkstemp(path);
    ls_format(text, sizeof text, "exitcode=1 max_leaks=1 include=%s max_leaks=3", path);
    CHECK(dprintf(fd, "exitcode=2\nmax_leaks=2\n") > 0);
    CHECK_TEXT(parse(text), "");
    CHECK(options.exitcode == 2 && options.max_leaks == 3);

    CHECK(dprintf(fd, "include=%s\n", path) > 0);
    const char *warnings = parse(text);
    CHECK(!close(fd) && !unlink(path));
    CHECK(strstr(warnings, "includes are nested too deeply"));
    CHECK(strstr(parse(text), "cannot include") && options.exitcode == 1);
    ls_format(text, sizeof text, "include_if_exists=%s", path);
    CHECK_TEXT(parse(text), "");
}

int main(void)
{
    starts_from_the_defaults();
    reads_every_kind();
    keeps_the_old_value_after_a_bad_one();
    names_what_it_cannot_use();
    includes_files_to_a_fixed_depth();
}
