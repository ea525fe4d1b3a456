/* Keeps one block, of a size of its own, from each kind of root, and loses three. */
#include <leakscan.h>

#include "scenario.h"

static void *volatile global;
static __thread void *volatile per_thread;
static struct __attribute__((packed, aligned(8))) {
    char tag;
    void *volatile pointer;
} packed;

static NOINLINE void keep_unaligned(void)
{
    packed.pointer = block(1000);
}

static NOINLINE void descend(int depth) /* NOLINT(misc-no-recursion) */
{
    if (depth)
        descend(depth - 1);
    else
        lose(300);
    NO_TAIL();
}

int main(int argc, char **argv)
{
    void *volatile local;
    void **registered = map_pages(4096);
    put(&global, 1);
    put(&local, 2);
    put(&per_thread, 4);
    put(map_pages(4096), 8);
    put(registered, 16);
    leakscan_add_root(registered, 4096);
    keep_unaligned();
    descend(40);
    lose(200);
    if (argc > 1)
        CHECK(system(argv[1]) == 0); /* NOLINT(cert-env33-c) */
    exit(finish());
}
