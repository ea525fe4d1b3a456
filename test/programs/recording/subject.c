/* Puts recording to one test, which the argument names, and prints what it measured. */
#include "scenario.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <ucontext.h>

enum { MIB = 1 << 20, PAINT = 0x5a };

static long status_kib(const char *name)
{
    char text[4096] = "";
    int fd = open("/proc/self/status", O_RDONLY);
    CHECK(read(fd, text, sizeof text - 1) > 0 && close(fd) == 0);
    return strtol(strstr(text, name) + strlen(name), NULL, 10);
}

static void use_heap(void)
{
    free(realloc(block(100), 3000));
    free(block(300000));
}

/* The first call meets its frames for the first time. */
static void stack_depth(void)
{
    static ucontext_t scheduler, fiber;
    static char stack[16384];
    for (int call = 0; call < 3; call++) {
        memset(stack, PAINT, sizeof stack);
        getcontext(&fiber);
        fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
        fiber.uc_link = &scheduler;
        makecontext(&fiber, use_heap, 0);
        CHECK(swapcontext(&scheduler, &fiber) == 0);
        size_t unused = 0;
        while (stack[unused] == PAINT)
            unused++;
        dprintf(1, "%zu ", sizeof stack - unused);
    }
}

static void kill_on(unsigned call)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    skip_unless(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}));
}

/* However its last user wrote it, a recycled buffer is clear, and takes little memory untouched. */
static void recycled_buffers(void)
{
    static const size_t strides[] = {1, 4096, 5 * MIB + 8, 7 * MIB - 1, 8 * MIB};
    const size_t size = 7 * MIB;
    kill_on(SYS_mincore);
    kill_on(SYS_ioctl);
    mallopt(M_MMAP_THRESHOLD, 32 * MIB);
    mallopt(M_TRIM_THRESHOLD, 64 * MIB);
    for (size_t i = 0; i < sizeof strides / sizeof *strides; i++) {
        char *buffer = malloc(size);
        USE(buffer);
        CHECK(filled((void *)opaque((uintptr_t)buffer), 0, size));
        for (size_t at = 0; at < size; at += strides[i])
            buffer[at] = 1;
        USE(buffer);
        free(buffer);
    }
    for (int i = 0; i < 100; i++) {
        char *volatile buffer = malloc(size);
        *buffer = 1;
        free(buffer);
    }
    dprintf(1, "%ld", status_kib("RssAnon:"));
}

static NOINLINE void descend(uint64_t path, int depth, void (*bottom)(void))
{
    if (!depth) {
        bottom();
    } else if (path & 1) {
        descend(path >> 1, depth - 1, bottom);
        __asm__ volatile("nop");
    } else {
        descend(path >> 1, depth - 1, bottom);
    }
    NO_TAIL();
}

static NOINLINE void pass_by(void)
{
    free(block(8));
    NO_TAIL();
}

static NOINLINE void lose_one(void)
{
    lose(24);
    NO_TAIL();
}

/* Each thread leaks from one stack both before and after 250,000 others have come and gone. */
static void *walk_trees(void *seed)
{
    uint64_t path = (uintptr_t)seed;
    for (size_t turn = 0; turn < 250002; turn++) {
        path = path * 6364136223846793005U + 1442695040888963407U;
        bool leaks = turn % 250001 == 0;
        descend(leaks ? (uintptr_t)seed : path >> 32, 26, leaks ? lose_one : pass_by);
    }
    return NULL;
}

static void dead_stacks(void)
{
    pthread_t threads[3];
    for (uintptr_t i = 0; i < 3; i++)
        threads[i] = start(walk_trees, (void *)(i + 1));
    for (size_t i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    dprintf(1, "%ld", status_kib("VmHWM:"));
}

/* The blocks are small and their stacks many, so that leakscan needs far more than the program. */
static void locked_memory(void)
{
    struct rlimit limit = {8 * MIB, 8 * MIB};
    skip_unless(setrlimit(RLIMIT_MEMLOCK, &limit) == 0 && (getuid() || setuid(65534) == 0));
    skip_unless(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
    long before = status_kib("VmLck:");
    for (uint64_t path = 0; path < 100000; path++)
        descend(path * 0x9e3779b97f4a7c15U >> 32, 26, pass_by);
    dprintf(1, "%ld", status_kib("VmLck:") - before);
}

static sigjmp_buf escape;

static void jump_out(int signal)
{
    siglongjmp(escape, signal);
}

static void bad_pointers(void)
{
    static char **volatile kept;
    static void *volatile nowhere = (void *)16;
    kept = block(100);
    put((void **)kept, 200);
    kept[1] = NULL;
    signal(SIGABRT, jump_out);
    signal(SIGSEGV, jump_out);
    for (volatile int call = 0; call < 6; call++) {
        int answer = sigsetjmp(escape, 1);
        void *volatile inside = (char *)kept + 8;
        if (!answer && call < 2)
            free(call ? nowhere : inside);
        else if (!answer && call < 4)
            USE(realloc(call == 2 ? nowhere : inside, 10));
        else if (!answer && call == 4)
            answer = sigaltstack(nowhere, NULL) ? -errno : 0;
        else if (!answer)
            answer = execv(nowhere, (char *[]){"name", NULL}) ? -errno : 0;
        dprintf(1, "%d ", answer);
    }
}

/* The jump comes from so deep that nothing overwrites the frames that it leaves. */
static NOINLINE void fail_in_realloc(void **damaged)
{
    char room[200000];
    USE(room);
    USE(realloc(damaged, 400));
    NO_TAIL();
}

static void exit_after_longjmp(void)
{
    static void **volatile kept;
    kept = block(200);
    put(kept, 300);
    volatile size_t *header = (size_t *)kept - 1;
    size_t intact = *header;
    *header = (size_t)-16;
    signal(SIGABRT, jump_out);
    if (!sigsetjmp(escape, 1))
        fail_in_realloc(kept);
    *header = intact;
    lose_marker();
}

int main(int argc, char **argv)
{
#define TEST(name) (strcmp(argv[argc - 1], #name) ? (void)0 : name())
    TEST(stack_depth);
    TEST(recycled_buffers);
    TEST(dead_stacks);
    TEST(locked_memory);
    TEST(bad_pointers);
    TEST(exit_after_longjmp);
    scrub();
}
