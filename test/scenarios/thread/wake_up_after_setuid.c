// After a change of user, threads are stopped by a signal. The EINTR with which a signal of the
// program's ends sigsuspend and ppoll must reach it all the same, however the two fall together.
// expect: direct=77/1 indirect=0/0
// needs: api hooks no-gdb
#include "scenario.h"
#include <leakscan.h>
#include <poll.h>
#include <time.h>

enum { CHECKS = 150, PATIENCE_SECONDS = 20 };

static volatile sig_atomic_t handled;
static _Atomic long answered, checks;

static void note(int signal)
{
    handled = signal;
}

static void *wait_for_signals(void *unused)
{
    sigset_t none;
    sigemptyset(&none);
    for (; opaque(1); handled = 0, answered++)
        while (!handled)
            USE(answered % 2 ? sigsuspend(&none) : ppoll(NULL, 0, NULL, &none));
    return unused;
}

static void *check_often(void *unused)
{
    for (; checks < CHECKS; checks++)
        CHECK(leakscan_check_now() == 0);
    return unused;
}

int main(void)
{
    sigset_t blocked;
    CHECK(getuid() != 0 || setuid(65534) == 0);
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    CHECK(sigprocmask(SIG_BLOCK, &blocked, NULL) == 0 && signal(SIGUSR1, note) != SIG_ERR);
    pthread_t waiter = start(wait_for_signals, NULL), checker = start(check_often, NULL);
    for (long sent = 1; checks < CHECKS; sent++) {
        pthread_kill(waiter, SIGUSR1);
        for (time_t since = time(NULL); answered < sent; sched_yield())
            CHECK(time(NULL) - since < PATIENCE_SECONDS);
    }
    pthread_join(checker, NULL);
    lose_marker();
    return finish();
}
