// A new thread may unmap the memory of its handle at any moment, also just after the kernel has
// found it readable. A filter stops the creator at such a question, and lets the thread go first.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>

static volatile int may_unmap;

static void *let_go(void *handle)
{
    while (!may_unmap)
        usleep(1000);
    CHECK(pthread_detach(pthread_self()) == 0 && munmap(handle, PAGES) == 0);
    announce();
    return NULL;
}

static void answer_late(int number, siginfo_t *information, void *context)
{
    (void)number, (void)information;
    may_unmap = 1;
    await_ready(1);
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_RAX] = -EINVAL;
}

static void *create(void *handle)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigprocmask, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)(uintptr_t)handle, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    skip_unless(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
    CHECK(pthread_create(handle, NULL, let_go, handle) == 0);
    may_unmap = 1;
    return NULL;
}

int main(void)
{
    struct sigaction action = {.sa_sigaction = answer_late, .sa_flags = SA_SIGINFO};
    CHECK(sigaction(SIGSYS, &action, NULL) == 0);
    run_thread(create, map_pages(PAGES));
    await_ready(1);
    lose_marker();
    return finish();
}
