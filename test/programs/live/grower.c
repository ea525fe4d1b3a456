/* A threaded server that grows, when told to, in ways that are not lost blocks. It reads one order
 * a line, and answers each with its process id. */
#include "scenario.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <semaphore.h>
#include <stddef.h>
#include <sys/prctl.h>

enum { MIB = 1 << 20, HOLES = 400 };

static void *volatile kept[4096];
static int kept_count;

static NOINLINE void map_buffers(void)
{
    for (int i = 0; i < 20; i++)
        kept[kept_count++] = memset(map_pages(2 * MIB), 1, MIB);
}

static NOINLINE void remap_buffer(void)
{
    char *moved = mremap(map_pages(PAGES), PAGES, 40 * MIB, MREMAP_MAYMOVE);
    CHECK(moved != MAP_FAILED);
    kept[kept_count++] = memset(moved, 1, 40 * MIB);
    CHECK(munmap(moved + 10 * MIB, 20 * MIB) == 0);
}

static NOINLINE void map_file(void)
{
    char *file = mmap(NULL, 20 * MIB, PROT_READ, MAP_SHARED, scratch_file(20 * MIB), 0);
    CHECK(file != MAP_FAILED && filled(file, 0, 20 * MIB));
}

static NOINLINE void map_shared(void)
{
    void *memory = mmap(NULL, 20 * MIB, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    kept[kept_count++] = memset(memory, 1, 20 * MIB);
}

/* Only a child touches the memory, and leaves in it the only pointer to a block. */
static void share_with_child(size_t size)
{
    void **memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    uintptr_t hidden = disguised(100);
    int status;
    if (fork() == 0) {
        memset(memory, 1, size);
        memory[size / sizeof *memory / 2] = (void *)~hidden;
        _exit(0);
    }
    CHECK(wait(&status) > 0 && status == 0);
    scrub();
}

static void share_little(void)
{
    share_with_child(16UL * MIB);
}

static void share_much(void)
{
    share_with_child(48UL * MIB);
}

static void *use_stack(void *stays)
{
    char scratch[MIB];
    USE(memset(scratch, 1, sizeof scratch));
    (stays ? announce_and_block : announce)();
    return NULL;
}

static void start_threads(void *stay)
{
    int wanted = ready_count + 20;
    for (int i = 0; i < 20; i++)
        kept[kept_count++] = (void *)start(use_stack, stay);
    await_ready(wanted);
}

static NOINLINE void start_workers(void)
{
    start_threads("stay");
    NO_TAIL();
}

static NOINLINE void pin_holes(void)
{
    void *temporary[HOLES];
    for (int i = 0; i < HOLES; i++) {
        temporary[i] = block(50000);
        put(&kept[kept_count++], 32);
    }
    for (int i = 0; i < HOLES; i++)
        free(temporary[i]);
}

/* Only a freed block in the thread's cache lies between its arena's free memory and the top. */
static void *leave_free_memory(void *unused)
{
    void *temporary[HOLES];
    for (int i = 0; i < HOLES; i++)
        temporary[i] = block(50000);
    free(block(32));
    for (int i = 0; i < HOLES; i++)
        free(temporary[i]);
    announce_and_block();
    return unused;
}

static NOINLINE void serve_one_request(void)
{
    int wanted = ready_count + 1;
    start(leave_free_memory, NULL);
    await_ready(wanted);
}

static NOINLINE void keep_blocks(void)
{
    for (int i = 0; i < 200; i++)
        put(&kept[kept_count++], 100000);
}

static NOINLINE void keep_tiny_blocks(void)
{
    void **list = NULL;
    for (int i = 0; i < 100000; i++) {
        void **node = block(8);
        *node = list;
        list = node;
    }
    kept[kept_count++] = list;
}

static NOINLINE void lose_blocks(void)
{
    for (int i = 0; i < 200; i++)
        lose(100000);
    scrub();
}

static void trim(void)
{
    malloc_trim(0);
}

static void drop_root(void)
{
    CHECK(setuid(65534) == 0);
}

/* As a service manager's filter does, for every thread. */
static void forbid_mincore(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mincore, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
                  &(struct sock_fprog){sizeof rules / sizeof rules[0], rules}) == 0);
}

static NOINLINE void work_in_child(void)
{
    for (int i = 0; i < 10; i++)
        put(&kept[kept_count++], 100000);
    lose_marker();
    scrub();
}

/* Each child has what its parent had, and a little of its own. */
static void fork_workers(void)
{
    sem_t *done = mmap(NULL, PAGES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(sem_init(done, 1, 0) == 0);
    for (int i = 0; i < 3; i++) {
        if (fork() == 0) {
            work_in_child();
            sem_post(done);
            announce_and_block();
        }
        while (sem_wait(done) != 0)
            continue;
    }
}

static void start_unchecked_child(void)
{
    static char *const arguments[] = {"sleep", "600", NULL}, *const nothing[] = {NULL};
    if (vfork() == 0)
        _exit(execve("/bin/sleep", arguments, nothing));
}

int main(void)
{
#define ORDER(function)          \
    {                            \
#function "\n", function \
    }
    static const struct {
        const char *line;
        void (*obey)(void);
    } orders[] = {ORDER(map_buffers),
                  ORDER(remap_buffer),
                  ORDER(map_file),
                  ORDER(map_shared),
                  ORDER(start_workers),
                  ORDER(pin_holes),
                  ORDER(serve_one_request),
                  ORDER(keep_blocks),
                  ORDER(keep_tiny_blocks),
                  ORDER(lose_blocks),
                  ORDER(trim),
                  ORDER(forbid_mincore),
                  ORDER(share_little),
                  ORDER(share_much),
                  ORDER(drop_root),
                  ORDER(fork_workers),
                  ORDER(start_unchecked_child)};
    char line[64];
    while (dprintf(1, "%d\n", getpid()) && fgets(line, sizeof line, stdin))
        for (size_t i = 0; i < sizeof orders / sizeof orders[0]; i++)
            if (!strcmp(line, orders[i].line))
                orders[i].obey();
    return 0;
}
