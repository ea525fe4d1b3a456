/* A process to check while it runs. It obeys one word a line, and answers each with its id. */
#include <grp.h>
#include <linux/capability.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define SEPARATE __attribute__((noinline))
#define REQUIRE(condition) ((condition) ? (void)0 : abort())

enum { OTHER_USER = 4242, WIDE_HEAP = 200000 };

static void *volatile sink;
static char ways[3];
void **kept;

static SEPARATE void *lose(void *unused)
{
    sink = malloc(100);
    sink = NULL;
    return unused;
}

/* On a thread that ends, so that no register or dead frame keeps the address. */
static void leak(void)
{
    pthread_t thread;
    REQUIRE(!pthread_create(&thread, NULL, lose, NULL) && !pthread_join(thread, NULL));
}

static SEPARATE void keep(void)
{
    void **node = malloc(1000);
    *node = kept;
    kept = node;
}

static void widen(void)
{
    for (int i = 0; i < WIDE_HEAP; i++) {
        void **node = malloc(sizeof *node);
        *node = kept;
        kept = node;
    }
}

static void *grow_for_ever(void *unused)
{
    for (;; usleep(5000)) {
        keep();
        lose(NULL);
    }
    return unused;
}

static void grow(void)
{
    pthread_t thread;
    REQUIRE(!pthread_create(&thread, NULL, grow_for_ever, NULL));
}

/* The child takes over the conversation. */
static void fork_worker(void)
{
    pid_t child = fork();
    int status = 0;
    if (child)
        REQUIRE(waitpid(child, &status, 0) == child && WIFEXITED(status));
}

static void daemonise(void)
{
    REQUIRE(daemon(0, 1) == 0);
}

static void close_descriptors(void)
{
    closefrom(2);
}

static void drop(void)
{
    REQUIRE(!setgroups(0, NULL) && !setgid(OTHER_USER) && !setuid(OTHER_USER));
    REQUIRE(setuid(0) != 0);
}

static void drop_for_now(void)
{
    REQUIRE(!seteuid(OTHER_USER));
}

/* The user first, and then the group by a capability that only this thread has kept. */
static void drop_keeping_capability(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct data[2] = {{1 << CAP_SETGID, 1 << CAP_SETGID, 0}};
    REQUIRE(!prctl(PR_SET_KEEPCAPS, 1) && !setuid(OTHER_USER));
    REQUIRE(!syscall(SYS_capset, &header, data) && !setgid(OTHER_USER));
    REQUIRE(setuid(0) != 0);
}

static void await_signal(void)
{
    sigset_t set;
    int number = 0;
    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    REQUIRE(!sigprocmask(SIG_BLOCK, &set, NULL) && !kill(getpid(), SIGTERM));
    usleep(20000);
    REQUIRE(!sigwait(&set, &number) && number == SIGTERM);
}

/* None of these waits may be cut short. */
static void *wait_for_ever(void *way)
{
    struct epoll_event event;
    if (way == &ways[0])
        sleep(1000);
    else if (way == &ways[1])
        poll(NULL, 0, -1);
    else
        epoll_wait(epoll_create1(0), &event, 1, 1000000);
    abort();
}

static void start_waiting(void)
{
    pthread_t thread;
    for (size_t i = 0; i < sizeof ways; i++)
        REQUIRE(!pthread_create(&thread, NULL, wait_for_ever, &ways[i]));
}

static void end_thread(void)
{
    pthread_exit(NULL);
}

static void end_thread_raw(void)
{
    syscall(SYS_exit, 7);
}

static void replace_program(void)
{
    execl("/proc/self/exe", "subject", (char *)NULL);
    abort();
}

static const struct {
    const char *word;
    void (*obey)(void);
} orders[] = {
    {"leak\n", leak},
    {"keep\n", keep},
    {"widen\n", widen},
    {"grow\n", grow},
    {"fork\n", fork_worker},
    {"daemon\n", daemonise},
    {"close\n", close_descriptors},
    {"drop\n", drop},
    {"seteuid\n", drop_for_now},
    {"keepcaps\n", drop_keeping_capability},
    {"wait\n", start_waiting},
    {"sigwait\n", await_signal},
    {"pthread_exit\n", end_thread},
    {"raw_exit\n", end_thread_raw},
    {"exec\n", replace_program},
};

int main(void)
{
    char line[32] = "";
    do {
        if (!strcmp(line, "exit\n"))
            break;
        for (size_t i = 0; i < sizeof orders / sizeof *orders; i++)
            if (!strcmp(line, orders[i].word))
                orders[i].obey();
        printf("%d\n", getpid());
        fflush(stdout);
    } while (fgets(line, sizeof line, stdin));
    return 0;
}
