// Buffers are freed while a page of each still faults or blocks, and their memory is handed out
// again to code that keeps clear of that page. What the first user left there hides no leak.
// expect: direct=377/4 indirect=0/0
// needs: clearing glibc-malloc
#include "scenario.h"

#include <linux/userfaultfd.h>
#include <sys/ioctl.h>

enum { BUFFER_PAGES = 8, INSTALL_GUARD = 102, USER_MODE_ONLY = 1 };

static void *volatile kept[3], *volatile fences[3];
static size_t page;

static void protect(void *start)
{
    CHECK(mprotect(start, page, PROT_NONE) == 0);
}

static void install_guard(void *start)
{
    madvise(start, page, INSTALL_GUARD);
}

/* Nobody serves its faults. */
static void page_on_demand(void *start)
{
    struct uffdio_api api = {.api = UFFD_API};
    struct uffdio_register range = {.range = {(uintptr_t)start, page},
                                    .mode = UFFDIO_REGISTER_MODE_MISSING};
    int faults = (int)syscall(SYS_userfaultfd, O_CLOEXEC | USER_MODE_ONLY);
    CHECK(madvise(start, page, MADV_DONTNEED) == 0);
    if (ioctl(faults, UFFDIO_API, &api) == 0)
        CHECK(ioctl(faults, UFFDIO_REGISTER, &range) == 0);
}

static NOINLINE void recycle(int which, void (*spoil)(void *))
{
    char *buffer = block(BUFFER_PAGES * page);
    fences[which] = block(BUFFER_PAGES * page);
    uintptr_t address = opaque((uintptr_t)buffer);
    char *spoilt = (char *)((address + 2 * page) & -page);
    put((void **)(spoilt + 2 * page), 100);
    spoil(spoilt);
    free(buffer);
    kept[which] = malloc(BUFFER_PAGES * page);
    CHECK((uintptr_t)kept[which] == address);
    CHECK(mmap(spoilt, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
               0) == spoilt);
}

int main(void)
{
    page = (size_t)getpagesize();
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    recycle(0, protect);
    recycle(1, install_guard);
    recycle(2, page_on_demand);
    lose_marker();
    return finish();
}
