// Repeats one thing that leaves nothing behind. Prints the resident size after a tenth of the
// turns and after all.
// usage: forever blocks|threads|plugin TURNS
#include "workload.h"
#include <unistd.h>

static void replace_block(void)
{
    static void *volatile slots[1024];
    static uint64_t random = 1;
    uint64_t r = next_random(&random);
    free(slots[r % 1024]);
    slots[r % 1024] = malloc((r >> 20) % (r >> 56 ? 500 : 100000));
}

static void *thread_body(void *unused)
{
    void *block = malloc(100);
    USE(block);
    free(block);
    return unused;
}

static void run_thread(void)
{
    pthread_t thread;
    require(pthread_create(&thread, NULL, thread_body, NULL) == 0, "no thread");
    pthread_join(thread, NULL);
}

static void load_plugin(void)
{
    void *plugin = dlopen("./early_malloc.so", RTLD_NOW);
    require(plugin != NULL, "no plugin");
    dlclose(plugin);
}

static long resident_kib(void)
{
    long pages = 0;
    FILE *sizes = fopen("/proc/self/statm", "r");
    require(sizes && fscanf(sizes, "%*d %ld", &pages) == 1, "no resident size");
    fclose(sizes);
    return pages * getpagesize() / 1024;
}

int main(int argc, char **argv)
{
    require(argc == 3, "usage: forever blocks|threads|plugin TURNS");
    void (*turn)(void) = replace_block;
    if (strcmp(argv[1], "threads") == 0)
        turn = run_thread;
    else if (strcmp(argv[1], "plugin") == 0)
        turn = load_plugin;
    long turns = atol(argv[2]), early = 0;
    for (long done = 0; done < turns; done++) {
        if (done == turns / 10)
            early = resident_kib();
        turn();
    }
    printf("early_kib=%ld late_kib=%ld\n", early, resident_kib());
}
