/* Sets its own options and suppressions, and loses 77 bytes and 40 that it excuses. */
#include "scenario.h"

const char *__lsan_default_options(void)
{
    return "exitcode=9:leak_check_at_exit=1";
}

const char *__lsan_default_suppressions(void)
{
    return "leak:^lose_known$";
}

static NOINLINE void lose_known(void)
{
    lose(40);
    NO_TAIL();
}

int main(void)
{
    lose_known();
    lose_marker();
    return finish();
}
