// A mapping begins where the heap ends, so the kernel lists the two as one.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static void *volatile first;

int main(void)
{
    put(&first, 100);
    lose_marker();
    size_t page = (size_t)getpagesize();
    void *end = (void *)(((uintptr_t)sbrk(0) + page - 1) / page * page);
    skip_unless(mmap(end, PAGES, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == end);
    put(end, 200);
    return finish();
}
