/* The threads with which a task marks. */
#include <sched.h>

#include "runtime/task/task.h"
#include "scanner/base/memory.h"
#include "scanner/base/system.h"
#include "scanner/os/threads.h"

enum { WORKER_STACK = 128 << 10, MAX_WORKERS = 16 };

#define THREAD_FLAGS                                                                     \
    (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_UNTRACED | \
     CLONE_CHILD_CLEARTID)

struct worker {
    void (*work)(void *context, unsigned number);
    void *context;
    unsigned number;
    _Atomic uint32_t running; /* The kernel clears it once the thread has left its stack. */
};

static int worker_main(void *argument)
{
    struct worker *worker = argument;
    worker->work(worker->context, worker->number);
    return 0;
}

void ls_task_parallel(unsigned threads, void (*work)(void *context, unsigned number), void *context)
{
    struct worker workers[MAX_WORKERS];
    size_t extra = ls_task_is_separate() ? ls_min(threads, MAX_WORKERS) - 1 : 0;
    char *stacks = extra ? ls_memory_map(extra * WORKER_STACK) : NULL;
    unsigned started = 0;
    for (; stacks && started < extra; started++) {
        struct worker *worker = &workers[started];
        *worker = (struct worker){work, context, started + 1, 1};
        if (clone(worker_main, stacks + (started + 1UL) * WORKER_STACK, THREAD_FLAGS, worker, NULL,
                  NULL, &worker->running) < 0)
            break;
    }
    work(context, 0);
    for (unsigned i = 0; i < started; i++)
        while (workers[i].running)
            ls_wait_while(&workers[i].running, 1, 1000);
    if (stacks)
        ls_memory_unmap(stacks, extra * WORKER_STACK);
}
