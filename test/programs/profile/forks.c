/* Forks children, which save snapshots, while two threads keep the profile and its timeline busy.
 */
#include <leakscan.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHILDREN = 40 };

static atomic_int forks;

/* The sizes grow with the forks, so that the timeline is thinned out again and again. */
static void *allocate(void *is_growing)
{
    for (int seen; (seen = forks) < CHILDREN;)
        free(malloc(is_growing ? 1024UL << seen / 2 : 40));
    return NULL;
}

int main(void)
{
    pthread_t threads[2];
    for (size_t i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, allocate, (void *)i);
    for (; forks < CHILDREN; forks++, usleep(1000))
        if (fork() == 0) {
            free(malloc(100));
            _exit(leakscan_save("child.%p") != 0);
        }
    for (size_t i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    int failed = 0;
    for (int status; wait(&status) > 0;)
        failed += status != 0;
    return failed;
}
