// The kernel writes to an io_uring's ring without a page fault, so tracking writes, as a check does
// for large shared memory, does not tell when to read the ring again.
// expect: direct=77/1 indirect=0/0
// needs: api hooks
#include "scenario.h"
#include <leakscan.h>
#include <linux/io_uring.h>

enum { SIZE = 48 << 20 };

static struct io_uring_params params;
static int ring;
static char *rings;
static struct io_uring_sqe *entry;
static void *collected;

static NOINLINE char *map_shared(int fd, size_t size, off_t which)
{
    void *p = mmap(NULL, size, PROT_READ | PROT_WRITE,
                   MAP_SHARED | MAP_POPULATE | (fd < 0 ? MAP_ANONYMOUS : 0), fd, which);
    CHECK(p != MAP_FAILED);
    return p;
}

static NOINLINE void submit(void)
{
    *entry = (struct io_uring_sqe){.opcode = IORING_OP_NOP, .user_data = (uintptr_t)block(24)};
    __atomic_add_fetch((unsigned *)(rings + params.sq_off.tail), 1, __ATOMIC_RELEASE);
    CHECK(syscall(SYS_io_uring_enter, ring, 1, 0, 0, NULL, 0) == 1);
    memset(entry, 0, sizeof *entry);
}

/* No block is freed, so no old word can stand for a new one. */
static NOINLINE void collect(void)
{
    unsigned *head = (unsigned *)(rings + params.cq_off.head);
    const struct io_uring_cqe *results = (void *)(rings + params.cq_off.cqes);
    void **request = (void **)(uintptr_t)results[*head % params.cq_entries].user_data;
    *request = collected;
    collected = request;
    __atomic_add_fetch(head, 1, __ATOMIC_RELEASE);
}

static void *keep_asking(void *unused)
{
    /* The program itself writes to the ring's first page. */
    for (int i = 0; i < 300; i++) {
        submit();
        collect();
    }
    announce();
    while (opaque(1)) {
        submit();
        scrub_depth(2048);
        usleep(1000);
        collect();
    }
    return unused;
}

int main(void)
{
    params = (struct io_uring_params){.flags = IORING_SETUP_CQSIZE, .cq_entries = 8192};
    ring = (int)syscall(SYS_io_uring_setup, 1, &params);
    skip_unless(ring >= 0);
    memset(map_shared(-1, SIZE, 0), 0, SIZE);
    rings = map_shared(ring, params.sq_off.array + sizeof(unsigned), IORING_OFF_SQ_RING);
    entry = (void *)map_shared(ring, sizeof *entry, IORING_OFF_SQES);
    start(keep_asking, NULL);
    await_ready(1);
    for (int i = 0; i < 5; i++) {
        scrub();
        CHECK(leakscan_check_now() == 0);
    }
    lose_marker();
    return finish();
}
