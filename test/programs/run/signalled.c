/* Loses a block, keeps another in a local, sets SIGNAL's action as HOW says, and sends it. */
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *volatile sink;
static volatile uintptr_t hidden;

__attribute__((noinline)) static void lose(void)
{
    sink = malloc(48);
    hidden = ~(uintptr_t)sink;
    sink = NULL;
}

static void *churn(void *unused)
{
    for (;;) {
        void *volatile block = malloc(100);
        free(block);
    }
    return unused;
}

static void say_and_go_on(int number)
{
    _exit(write(STDOUT_FILENO, "handled\n", 8) == 8 ? number : 0);
}

/* As programs that clear up before they die do. */
static void raise_again(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    int number = (int)strtol(argv[1], NULL, 10);
    const char *how = argv[2];
    void *volatile kept = malloc(10);
    lose();
    struct sigaction old;
    sigaction(number, NULL, &old);
    if (old.sa_handler != SIG_DFL || signal(number, SIG_IGN) != SIG_DFL)
        return 3;
    if (strcmp(how, "ignored") != 0)
        sigaction(number, &old, NULL);
    if (!strcmp(how, "handled") || !strcmp(how, "raised-again"))
        signal(number, !strcmp(how, "handled") ? say_and_go_on : raise_again);
    pthread_t thread;
    for (int i = 0; i < 3 && !strcmp(how, "among-threads"); i++)
        pthread_create(&thread, NULL, churn, NULL);
    /* Passed as arguments that kill does not have, the lost block's address stays in registers. */
    int (*volatile send)(pid_t, int, ...) = (int (*)(pid_t, int, ...))(void (*)(void))kill;
    if (!strcmp(how, "old-registers"))
        send(getpid(), number, ~hidden, ~hidden, ~hidden, ~hidden);
    kill(getpid(), number);
    kill(getpid(), number);
    while (strcmp(how, "ignored") != 0)
        pause();
    free(kept);
    return 0;
}
