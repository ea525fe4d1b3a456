/* Does what its arguments say, in order, for the tests of `leakscan run` and `suite`. */
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534, BROKEN = 99 };

static void *volatile sink;
static int is_forked;
static volatile sig_atomic_t interrupts, finished;

static int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

static void require(int condition)
{
    if (!condition)
        exit(BROKEN);
}

__attribute__((noinline)) static void leak_here(void)
{
    sink = malloc(48);
    sink = NULL;
}

__attribute__((noinline)) static void leak_there(void)
{
    sink = strdup("a second leak");
    sink = NULL;
}

static void note_signal(int signal_number)
{
    if (signal_number == SIGINT)
        interrupts++;
    else
        finished = 1;
    require(write(STDOUT_FILENO, "got\n", 4) == 4);
}

static void count_interrupts(void)
{
    sigset_t both, before;
    sigemptyset(&both);
    sigaddset(&both, SIGINT);
    sigaddset(&both, SIGTERM);
    sigprocmask(SIG_BLOCK, &both, &before);
    struct sigaction action = {.sa_handler = note_signal, .sa_mask = both};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    printf("ready %d\n", (int)getpid());
    fflush(stdout);
    while (!finished)
        sigsuspend(&before);
    printf("interrupts %d\n", (int)interrupts);
}

/* Stands in for a descendant whose check was incomplete. */
static void add_incomplete_verdict(void)
{
    const char *run = getenv("LEAKSCAN_RUN");
    int fd = run ? open(strchr(run, ':') + 1, O_WRONLY | O_APPEND) : -1;
    require(fd >= 0 && dprintf(fd, "1 incomplete 24\n") > 0);
    close(fd);
}

static void spawn(char **words)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        execv(words[0], words);
        _exit(BROKEN);
    }
    int status;
    require(waitpid(child, &status, 0) == child);
    printf("child %d\n", WEXITSTATUS(status));
}

/* The rest of the actions are a child's, which ends by _exit as a forked test does. */
static void fork_rest(void)
{
    fflush(stdout);
    pid_t child = fork();
    is_forked = child == 0;
    int status;
    if (is_forked)
        return;
    require(waitpid(child, &status, 0) == child);
    printf("child %d\n", WEXITSTATUS(status));
    exit(0);
}

static void forbid_sockets(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socketpair, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

static void confine(const char *how)
{
    if (!strcmp(how, "no-file-size"))
        require(setrlimit(RLIMIT_FSIZE, &(struct rlimit){0}) == 0);
    else if (!strcmp(how, "no-sockets"))
        forbid_sockets();
    else if (!strcmp(how, "chroot"))
        require(chroot(".") == 0);
    for (int fd = 0; !strcmp(how, "all-closed") && fd < 2000; fd++)
        close(fd);
    while (!strcmp(how, "all-open") && open("/dev/null", O_RDONLY) >= 0)
        continue;
}

static void act(const char *word, const char *value)
{
    if (!strcmp(word, "leak"))
        leak_here();
    else if (!strcmp(word, "other-leak"))
        leak_there();
    else if (!strcmp(word, "two-on-a-line"))
        leak_here(), leak_here();
    else if (!strcmp(word, "exit"))
        exit(number(value));
    else if (!strcmp(word, "raw-exit"))
        syscall(SYS_exit_group, number(value));
    else if (!strcmp(word, "raise"))
        raise(number(value));
    else if (!strcmp(word, "getenv"))
        puts(getenv(value) ? getenv(value) : "(unset)");
    else if (!strcmp(word, "ignores"))
        printf("%d\n", signal(number(value), SIG_DFL) == SIG_IGN);
    else if (!strcmp(word, "chdir"))
        require(chdir(value) == 0);
    else if (!strcmp(word, "drop"))
        require(setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
    else if (!strcmp(word, "fork"))
        fork_rest();
    else if (!strcmp(word, "confine"))
        confine(value);
    else if (!strcmp(word, "count"))
        count_interrupts();
    else if (!strcmp(word, "incomplete"))
        add_incomplete_verdict();
    else if (!strcmp(word, "cat"))
        for (int letter; (letter = getchar()) != EOF;)
            putchar(letter);
}

int main(int argc, char **argv)
{
    for (int at = 1; at < argc; at++) {
        if (!strcmp(argv[at], "spawn")) {
            spawn(argv + at + 1);
            break;
        }
        if (!strcmp(argv[at], "echo")) {
            while (++at < argc)
                printf("[%s]", argv[at]);
            break;
        }
        act(argv[at], at + 1 < argc ? argv[at + 1] : "");
    }
    if (is_forked)
        _exit(0);
    return 0;
}
