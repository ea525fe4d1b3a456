/* Does what its argument names with LeakSanitizer's interface, and then loses the marker. */
#include "scenario.h"

#include <sanitizer/lsan_interface.h>

int some_variable[4];

static void last_words(void)
{
    dprintf(1, "last words\n");
}

static NOINLINE void show_stack(void)
{
    __sanitizer_print_stack_trace();
    NO_TAIL();
}

static NOINLINE void describe_caller(void)
{
    char text[200], small[4], path[200];
    void *offset;
    __sanitizer_symbolize_pc(__builtin_return_address(0), "%f %s", text, sizeof text);
    __sanitizer_symbolize_pc(__builtin_return_address(0), "%f", small, sizeof small);
    CHECK(text[strlen(text) + 1] == '\0');
    dprintf(1, "%s\n%s\n", text, small);
    __sanitizer_symbolize_global(&some_variable[2], "<%g>", text, sizeof text);
    CHECK(__sanitizer_get_module_and_offset_for_pc((void *)last_words, path, sizeof path, &offset));
    dprintf(1, "%s\n%s\n", text, path);
}

int main(int argc, char **argv)
{
    const char *action = argc > 1 ? argv[1] : "";
    if (!strcmp(action, "path")) {
        CHECK(!__sanitizer_get_report_path());
        __sanitizer_set_report_path("leaks");
        dprintf(1, "%s\n", __sanitizer_get_report_path());
        show_stack();
        CHECK(chdir("/") == 0);
    } else if (!strcmp(action, "fd")) {
        __sanitizer_set_report_fd((void *)1);
    } else if (!strcmp(action, "death") || !strcmp(action, "clean")) {
        __sanitizer_set_death_callback(last_words);
    } else if (!strcmp(action, "stack")) {
        show_stack();
    } else if (!strcmp(action, "describe")) {
        describe_caller();
    }
    if (strcmp(action, "clean") != 0)
        lose_marker();
    scrub();
    return 0;
}
