/* Loses a copy of each argument. It never names malloc or leakscan, so a linker sees no need for
 * the runtime. */
#include <string.h>

static char *volatile copy;

__attribute__((noinline)) static void lose_copy(const char *text)
{
    copy = strdup(text);
    copy = NULL;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        lose_copy(argv[i]);
    return 0;
}
