/* Calls a little of everything that leakscan hooks. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void *copy(void *text)
{
    return strdup(text);
}

static void say_goodbye(void)
{
    puts("goodbye");
}

int main(void)
{
    pthread_t thread;
    void *text = NULL;
    if (pthread_create(&thread, NULL, copy, "from a thread") || pthread_join(thread, &text))
        return 1;
    text = realloc(text, 1000);
    puts(text);
    free(text);
    void *volatile block = aligned_alloc(64, 64);
    free(block);
    char *pages = mmap(NULL, 65536, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (sigaltstack(&(stack_t){.ss_sp = pages, .ss_size = 65536}, NULL) ||
        mprotect(pages, 4096, PROT_NONE) || fflush(stdout))
        return 2;
    if (system("exit 3") != 3 << 8) /* NOLINT(cert-env33-c): it is what is tested. */
        return 3;
    if (fork() == 0)
        _exit(0);
    wait(NULL);
    atexit(say_goodbye);
    close(2);
    return 7;
}
