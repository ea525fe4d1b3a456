// Memory that the program lent to a thread as its stack is the program's again after the join.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

enum { SIZE = 16 * PAGES };

static void *worker(void *arg)
{
    return arg;
}

int main(void)
{
    pthread_t thread;
    pthread_attr_t attributes;
    char *stack = (char *)map_pages(SIZE + 2 * PAGES) + PAGES;
    CHECK(!mprotect(stack - PAGES, PAGES, PROT_NONE) && !mprotect(stack + SIZE, PAGES, PROT_NONE));
    CHECK(!pthread_attr_init(&attributes) && !pthread_attr_setstack(&attributes, stack, SIZE));
    CHECK(!pthread_create(&thread, &attributes, worker, NULL) && !pthread_join(thread, NULL));
    put((void **)stack, 200);
    lose_marker();
    return finish();
}
