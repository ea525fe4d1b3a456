/* A program with old leaks. Macros stand for the changes that it goes through. */
#include <stdlib.h>
#include <string.h>

#ifndef ROWS
#define ROWS 3
#endif
#ifdef MOVED
#line 500
#endif

static void *volatile last;

static void *allocate(size_t size)
{
    return malloc(size);
}

static void read_config(const char *path)
{
    last = strdup(path);
#ifdef FIXED
    free(last);
#endif
}

static void load_rows(void)
{
    for (volatile int row = 0; row < ROWS; row++)
        last = allocate(32);
}

static void new_feature(void)
{
#ifdef FEATURE
    last = allocate(32);
#endif
}

int main(void)
{
    static const char *volatile path = "app.conf";
    read_config(path);
    load_rows();
    new_feature();
    last = NULL;
    return 0;
}
