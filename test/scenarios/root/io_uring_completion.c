// A finished io_uring request has not been collected yet. Its user_data lies in the
// completion ring, which the program has mapped, so the request is not a leak.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"
#include <linux/io_uring.h>

static NOINLINE char *map_ring(int ring, size_t size, off_t which)
{
    void *p = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, ring, which);
    CHECK(p != MAP_FAILED);
    return p;
}

static NOINLINE void submit_request(void)
{
    struct io_uring_params params = {0};
    int ring = (int)syscall(SYS_io_uring_setup, 1, &params);
    skip_unless(ring >= 0);
    char *rings = map_ring(ring, 4096, IORING_OFF_SQ_RING);
    struct io_uring_sqe *entry = (void *)map_ring(ring, sizeof *entry, IORING_OFF_SQES);
    *entry = (struct io_uring_sqe){.opcode = IORING_OP_NOP, .user_data = (uintptr_t)block(200)};
    *(unsigned *)(rings + params.sq_off.array) = 0;
    __atomic_store_n((unsigned *)(rings + params.sq_off.tail), 1, __ATOMIC_RELEASE);
    CHECK(syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0) == 1);
    CHECK(((struct io_uring_cqe *)(rings + params.cq_off.cqes))->user_data == entry->user_data);
    memset(entry, 0, sizeof *entry);
}

int main(void)
{
    submit_request();
    lose_marker();
    return finish();
}
