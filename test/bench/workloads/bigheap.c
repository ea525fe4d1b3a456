// A large live heap, randomly linked, checked on demand while a second thread keeps time.
// Prints the check's duration and the longest pause that the second thread saw, in ms, then loses
// a few leaves, which another check must notice. "save" times leakscan_save, which also finds
// the holders. "wait" loses the leaves, and prints the longest pause for each line of its input.
// With no word it only builds the heap.
// usage: bigheap BLOCKS [check|save|wait] [SHARED-MEGABYTES]
#include "workload.h"
#include <sys/mman.h>
#include <time.h>

struct node {
    struct node *link[2];
    uint64_t payload[];
};

static struct node *volatile root;
static atomic_bool finished;
static double longest_pause;

static double now_ms(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec * 1e3 + (double)t.tv_nsec / 1e6;
}

static void *keep_time(void *unused)
{
    for (double last = now_ms(); !finished;) {
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
        double now = now_ms();
        if (now - last > longest_pause)
            longest_pause = now - last;
        last = now;
    }
    return unused;
}

// A binary tree whose shape is unrelated to the order of allocation.
static NOINLINE void build(size_t count)
{
    struct node **nodes = malloc(count * sizeof(void *));
    uint64_t r = 88172645463325252U;
    for (size_t i = 0; i < count; i++) {
        next_random(&r);
        size_t words = 2 + (r >> 40) % 8, other = r % (i + 1);
        struct node *node = calloc(1, sizeof *node + words * sizeof(uint64_t));
        for (size_t k = 0; k < words; k++)
            node->payload[k] = k & 1 ? r : i;
        nodes[i] = node;
        nodes[i] = nodes[other];
        nodes[other] = node;
    }
    for (size_t i = 1; i < count; i++)
        nodes[(i - 1) / 2]->link[(i - 1) % 2] = nodes[i];
    root = nodes[0];
    free(nodes);
}

static NOINLINE void lose_leaves(void)
{
    for (int i = 0; i < 16; i++) {
        struct node **link = &root->link[0];
        require(*link != NULL, "no leaves are left");
        while ((*link)->link[0] || (*link)->link[1])
            link = &(*link)->link[(*link)->link[0] ? 0 : 1];
        *link = NULL;
    }
}

static void fill_shared_memory(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(memory != MAP_FAILED, "no shared memory");
    memset(memory, 'x', bytes);
}

static void *checker_function(const char *name)
{
    void *function = dlsym(RTLD_DEFAULT, name);
    require(function != NULL, "no leak checker is loaded");
    return function;
}

static int check(void)
{
    return ((int (*)(void))checker_function("__lsan_do_recoverable_leak_check"))();
}

static int save(void)
{
    return ((int (*)(const char *))checker_function("leakscan_save"))("bigheap.json");
}

static int wait_for_checks(void)
{
    lose_leaves();
    do {
        printf("%.1f\n", longest_pause);
        longest_pause = 0;
    } while (fflush(stdout) == 0 && getchar() != EOF);
    return 0;
}

int main(int argc, char **argv)
{
    require(argc > 1, "usage: bigheap BLOCKS [check|save|wait] [SHARED-MEGABYTES]");
    size_t count = strtoul(argv[1], NULL, 10);
    require(count >= 100, "too few blocks");
    build(count);
    if (argc == 2)
        return 0;
    if (argc > 3)
        fill_shared_memory(strtoul(argv[3], NULL, 10) << 20);

    pthread_t clock_thread;
    pthread_create(&clock_thread, NULL, keep_time, NULL);
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    if (strcmp(argv[2], "wait") == 0)
        return wait_for_checks();
    double start = now_ms();
    int failed = strcmp(argv[2], "save") == 0 ? save() : check();
    double duration = now_ms() - start;
    nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    finished = 1;
    pthread_join(clock_thread, NULL);
    require(!failed, "the check failed on a heap without leaks");
    lose_leaves();
    require(check(), "the check missed the lost leaves");
    printf("check_ms=%.1f pause_ms=%.1f\n", duration, longest_pause);
}
