/* Leaks 40 bytes from two levels of inlining, inside a function that optimisers like to clone. */
#include <stdlib.h>
#include <string.h>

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

/* Linked away by --gc-sections, which leaves its debug information pointing at address 0. */
void never_called(char *text)
{
    last = strdup(text);
}

int main(int argc, char **argv)
{
    (void)argc;
    outer(40, argv[0]); /* line of main */
    return 0;
}
