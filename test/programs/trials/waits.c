/* A thread waits in each kind of call while checks follow one another. No call may fail or end
 * early, and each must end although it is interrupted more often than its time limit. */
#include "scenario.h"

#include <leakscan.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <time.h>

enum { WAIT_MS = 300, ROUNDS = 3, MILLION = 1000000 };

static const struct timespec span = {0, WAIT_MS *MILLION};
static int poller;
static _Atomic int unfinished;
static volatile sig_atomic_t disturbed;

static struct timespec deadline(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    long nanoseconds = now.tv_nsec + span.tv_nsec;
    return (struct timespec){now.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
}

static void in_usleep(void)
{
    CHECK(usleep(WAIT_MS * 1000) == 0);
}

static void in_nanosleep(void)
{
    struct timespec rest;
    CHECK(nanosleep(&span, &rest) == 0);
}

static void in_sleep_until(void)
{
    struct timespec end = deadline(CLOCK_MONOTONIC);
    CHECK(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL) == 0);
}

static void in_poll(void)
{
    CHECK(poll(NULL, 0, WAIT_MS) == 0);
}

static void in_ppoll(void)
{
    CHECK(ppoll(NULL, 0, &span, NULL) == 0);
}

static void in_select(void)
{
    CHECK(select(0, NULL, NULL, NULL, &(struct timeval){0, WAIT_MS * 1000}) == 0);
}

static void in_epoll_wait(void)
{
    struct epoll_event event;
    CHECK(epoll_wait(poller, &event, 1, WAIT_MS) == 0);
}

static void in_epoll_pwait(void)
{
    struct epoll_event event;
    sigset_t all;
    sigfillset(&all);
    CHECK(epoll_pwait(poller, &event, 1, WAIT_MS, &all) == 0);
}

static void in_sigtimedwait(void)
{
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    CHECK(sigtimedwait(&wanted, NULL, &span) == -1 && errno == EAGAIN);
}

static void in_sem_timedwait(void)
{
    sem_t never;
    struct timespec end = deadline(CLOCK_MONOTONIC);
    CHECK(sem_init(&never, 0, 0) == 0);
    CHECK(sem_clockwait(&never, CLOCK_MONOTONIC, &end) == -1 && errno == ETIMEDOUT);
}

static void (*const waits[])(void) = {
    in_usleep, in_nanosleep,  in_sleep_until, in_poll,         in_ppoll,
    in_select, in_epoll_wait, in_epoll_pwait, in_sigtimedwait, in_sem_timedwait};

static void *wait_in(void *index)
{
    for (int round = 0; round < ROUNDS; round++) {
        struct timespec due = deadline(CLOCK_MONOTONIC), now;
        waits[(size_t)index]();
        clock_gettime(CLOCK_MONOTONIC, &now);
        CHECK(now.tv_sec > due.tv_sec || (now.tv_sec == due.tv_sec && now.tv_nsec >= due.tv_nsec));
    }
    unfinished--;
    return NULL;
}

static void *wait_for_good(void *unused)
{
    pause();
    disturbed = 1;
    return unused;
}

static void on_fork(void)
{
    disturbed = 1;
}

static void on_child(int signal_number)
{
    disturbed = signal_number;
}

int main(void)
{
    CHECK(pthread_atfork(on_fork, on_fork, on_fork) == 0 && signal(SIGCHLD, on_child) != SIG_ERR);
    poller = epoll_create1(0);
    unfinished = sizeof waits / sizeof *waits;
    start(wait_for_good, NULL);
    for (size_t i = 0; i < sizeof waits / sizeof *waits; i++)
        start(wait_in, (void *)i);
    /* So that the command is started too. */
    lose_marker();
    scrub();
    while (unfinished) {
        CHECK(leakscan_check_now() == 1);
        usleep(10000);
    }
    CHECK(!disturbed && waitpid(-1, NULL, WNOHANG | __WALL) == -1 && errno == ECHILD);
    return finish();
}
