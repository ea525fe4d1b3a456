/* Every kind of root holds a size of its own. It saves a snapshot to argv[1]; argv[2] is a plugin.
 */
#include <dlfcn.h>
#include <leakscan.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#define SEPARATE __attribute__((noinline))

struct node {
    struct node *next, *payload;
};

struct node *list, *left, *right;
__thread void *per_thread;
static struct node *volatile lost;

static SEPARATE void make_list(void)
{
    for (int i = 0; i < 1000; i++) {
        struct node *node = calloc(1, 24);
        node->payload = calloc(1, 40);
        node->next = list;
        list = node;
    }
}

static SEPARATE void make_shared(void)
{
    left = calloc(1, 101);
    right = calloc(1, 102);
    left->next = right->next = calloc(1, 5000);
}

static SEPARATE void lose_structure(void)
{
    lost = calloc(1, 301);
    lost->next = calloc(1, 302);
    lost->next->next = calloc(1, 303);
    lost = NULL;
}

static SEPARATE void lose_cycle(void)
{
    lost = calloc(1, 402);
    lost->next = calloc(1, 401);
    lost->next->next = lost;
    lost = NULL;
}

/* A thread that has ended leaves no stray copies of the addresses. */
static void *build(void *mapping)
{
    make_list();
    make_shared();
    lose_structure();
    lose_cycle();
    *(void **)mapping = malloc(203);
    return NULL;
}

static SEPARATE int hold_in_frame(const char *path)
{
    void *volatile local = malloc(201);
    int result = leakscan_save(path);
    free(local);
    return result;
}

int main(int argc, char **argv)
{
    void *plugin = argc == 3 ? dlopen(argv[2], RTLD_NOW) : NULL;
    void *mapping = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_t thread;
    if (!plugin || pthread_create(&thread, NULL, build, mapping) || pthread_join(thread, NULL))
        return 1;
    ((void (*)(void))dlsym(plugin, "fill_slot"))();
    per_thread = malloc(202);
    return hold_in_frame(argv[1]) != 0;
}
