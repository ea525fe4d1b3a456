// A server that forks for each request. Prints the time from one fork to the next.
// usage: forks COUNT
#include "workload.h"
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void *volatile kept[10000];

static double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void allocate(size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(kept[i]);
        kept[i] = malloc(16 + i % 200);
    }
}

int main(int argc, char **argv)
{
    require(argc == 2, "usage: forks COUNT");
    allocate(sizeof kept / sizeof *kept);
    long count = atol(argv[1]);
    double start = now_us();
    for (long done = 0; done < count; done++) {
        if (fork() == 0) {
            allocate(100);
            exit(0);
        }
        int status;
        require(wait(&status) > 0 && status == 0, "a child failed");
    }
    printf("fork_us=%.0f\n", (now_us() - start) / (double)count);
}
