/* Leaks 40 bytes from two levels of inlining, inside a function that optimisers like to clone. */
#include <stdlib.h>

static void *volatile last;

static inline __attribute__((always_inline)) void *innermost(size_t size)
{
    return malloc(size); /* line of innermost */
}

static inline __attribute__((always_inline)) void middle(size_t size)
{
    last = innermost(size); /* line of middle */
}

static __attribute__((noinline)) void outer(size_t size, const char *unused)
{
    (void)unused;
    middle(size); /* line of outer */
    last = NULL;
}

#define FOUR_TIMES(call) (call), (call), (call), (call)

static inline __attribute__((always_inline)) void filler(void)
{
    last = NULL;
    last = (void *)&last;
}

/* --gc-sections drops this, and leaves its debug information at address 0. It is long enough to
 * reach the real code from there. */
void never_called(void)
{
    FOUR_TIMES(FOUR_TIMES(FOUR_TIMES(FOUR_TIMES(FOUR_TIMES(filler())))));
}

int main(int argc, char **argv)
{
    (void)argc;
    outer(40, argv[0]); /* line of main */
    return 0;
}
