/* Defines the hooks that LeakSanitizer lets a program define. With an argument, turns checks off.
 */
#include "scenario.h"

#include <sanitizer/lsan_interface.h>

static int turned_off;

const char *__lsan_default_options(void)
{
    return "leak_check_at_exit=1:exitcode=41";
}

const char *__lsan_default_suppressions(void)
{
    return "leak:lose_marker\n";
}

int __lsan_is_turned_off(void)
{
    return turned_off;
}

int main(int argc, char **argv)
{
    (void)argv;
    turned_off = argc > 1;
    lose_marker();
    lose(5);
    return finish();
}
