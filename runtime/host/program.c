/* The functions by which a program configures its leak checker. */
#include "runtime/host/platform.h"

#define IMPORTED __attribute__((weak, visibility("default")))

IMPORTED const char *__lsan_default_options(void);
IMPORTED const char *__lsan_default_suppressions(void);
IMPORTED int __lsan_is_turned_off(void);

const char *ls_program_options(void)
{
    return __lsan_default_options ? __lsan_default_options() : NULL;
}

const char *ls_program_suppressions(void)
{
    return __lsan_default_suppressions ? __lsan_default_suppressions() : NULL;
}

bool ls_program_turned_checks_off(void)
{
    return __lsan_is_turned_off && __lsan_is_turned_off();
}
