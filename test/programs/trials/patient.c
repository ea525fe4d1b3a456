/* Does what its arguments say, in order: each is ACTION or ACTION=VALUE. */
#include "scenario.h"

#include <leakscan.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <ucontext.h>

enum { NOBODY = 65534, KEPT = 1000 };

static void *volatile kept[KEPT];
static void *volatile list;

static void leak(const char *contents)
{
    char *lost = block(77);
    snprintf(lost, 77, "%s", contents);
    USE(lost);
}

/* The text is put together here, so that it is in no file and no argument. */
static void keep_secret(const char *unused)
{
    char *secret = list = block(64);
    snprintf(secret, 64, "%s%s-%d", unused, "secret", 4711);
    leak(secret);
}

static void build_list(const char *count)
{
    for (long i = atol(count); i > 0; i--) {
        void **node = block(16 + i % 100);
        *node = list;
        list = node;
    }
}

static void add_thread(const char *unused)
{
    (void)unused;
    int before = ready_count;
    start(hold_and_park, NULL);
    await_ready(before + 1);
}

static void check(const char *path)
{
    printf("check %ld\n", *path ? leakscan_save(path) : leakscan_check_now());
    fflush(stdout);
}

static void check_for_ever(const char *unused)
{
    for (;;)
        check(unused);
}

static void filter(const char *number, unsigned answer)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (unsigned)atoi(number), 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, answer),
    };
    struct sock_fprog program = {sizeof rules / sizeof *rules, rules};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    skip_unless(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
}

static void refuse_call(const char *number)
{
    filter(number, SECCOMP_RET_ERRNO | EPERM);
}

static void kill_on_call(const char *number)
{
    filter(number, SECCOMP_RET_KILL_PROCESS);
}

static void limit(int resource, rlim_t value)
{
    CHECK(setrlimit(resource, &(struct rlimit){value, value}) == 0);
}

static void limit_addresses(const char *spare_kib)
{
    char text[64] = "";
    int fd = open("/proc/self/statm", O_RDONLY);
    CHECK(read(fd, text, sizeof text - 1) > 0 && close(fd) == 0);
    limit(RLIMIT_AS, (rlim_t)(atol(text) * getpagesize() + atol(spare_kib) * 1024));
}

static void use_up_descriptors(const char *most)
{
    limit(RLIMIT_NOFILE, (rlim_t)atol(most));
    while (dup(0) >= 0)
        continue;
}

static void close_errors(const char *unused)
{
    (void)unused;
    close(STDERR_FILENO);
}

static void limit_file_size(const char *bytes)
{
    limit(RLIMIT_FSIZE, (rlim_t)atol(bytes));
}

static void drop_privileges(const char *processes)
{
    skip_unless(setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
    if (*processes)
        limit(RLIMIT_NPROC, (rlim_t)atol(processes));
}

static void change_root(const char *folder)
{
    skip_unless(chroot(folder) == 0);
}

static void enter_process_namespace(const char *unused)
{
    (void)unused;
    skip_unless(unshare(CLONE_NEWPID) == 0);
}

static void continue_in_child(const char *how)
{
    int status;
    pid_t child = !strcmp(how, "bare") ? _Fork() : fork();
    if (child == 0)
        return;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status));
    syscall(SYS_exit_group, WEXITSTATUS(status));
}

static void replace_self(const char *other)
{
    CHECK((*other ? rename(other, program_invocation_name) : unlink(program_invocation_name)) == 0);
}

/* %p is the process id, which only this process knows in time. */
static void plant_link(const char *kind)
{
    char name[32];
    snprintf(name, sizeof name, "out.%d", (int)getpid());
    unlink(name);
    CHECK((!strcmp(kind, "hard") ? link : symlink)("victim", name) == 0);
}

static void free_kept(void)
{
    for (size_t i = 0; i < KEPT; i++) {
        free(kept[i]);
        kept[i] = NULL;
    }
}

static void exit_now(int signal_number)
{
    (void)signal_number;
    exit(0);
}

/* The sizes stay in glibc's caches, which take no lock. */
static void exit_from_handler(void)
{
    for (size_t i = 0; i < KEPT; i++)
        put(&kept[i], 100);
    atexit(free_kept);
    free(block(24));
    signal(SIGALRM, exit_now);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 2000}}, NULL);
    for (;;)
        free(block(24));
}

/* Waits until the check at exit has reached the command, which makes this file. */
static void await_command(void)
{
    while (access("command-started", F_OK) != 0)
        usleep(1000);
}

static void *exit_second(void *how)
{
    await_command();
    if (!strcmp(how, "second-_exit"))
        _exit(0);
    if (!strcmp(how, "second-abort"))
        abort();
    exit(0);
}

static void *exit_together(void *barrier)
{
    pthread_barrier_wait(barrier);
    exit(0);
}

static void exit_on_four_threads(const char *unused)
{
    static pthread_barrier_t barrier;
    (void)unused;
    pthread_barrier_init(&barrier, NULL, 4);
    for (int i = 0; i < 3; i++)
        start(exit_together, &barrier);
    exit_together(&barrier);
}

static void *drain_later(void *fd)
{
    await_command();
    char *bytes = block(PAGES);
    while (read((int)(intptr_t)fd, bytes, PAGES) > 0)
        continue;
    free(bytes);
    return NULL;
}

/* Makes the descriptor a full pipe that only a thread of this process reads. */
static void read_own_pipe(const char *fd)
{
    static const char filler[4096];
    int ends[2];
    CHECK(pipe2(ends, O_NONBLOCK) == 0 && dup2(ends[1], atoi(fd)) >= 0);
    while (write(ends[1], filler, sizeof filler) > 0)
        continue;
    CHECK(fcntl(ends[0], F_SETFL, 0) == 0 && fcntl(ends[1], F_SETFL, 0) == 0);
    start(drain_later, (void *)(intptr_t)ends[0]);
}

static void announce_and_spin(void)
{
    announce();
    while (opaque(1))
        continue;
}

static void *enter_short_stack(void *pages)
{
    static ucontext_t task;
    CHECK(mprotect(pages, PAGES, PROT_NONE) == 0 && getcontext(&task) == 0);
    task.uc_stack = (stack_t){.ss_sp = (char *)pages + PAGES, .ss_size = 512};
    makecontext(&task, announce_and_spin, 0);
    setcontext(&task);
    return NULL;
}

static void add_thread_on_short_stack(const char *unused)
{
    (void)unused;
    start(enter_short_stack, map_pages(2UL * PAGES));
    await_ready(1);
}

static void make_stacks_small(const char *unused)
{
    pthread_attr_t attributes;
    (void)unused;
    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
    CHECK(pthread_setattr_default_np(&attributes) == 0);
}

static void *check_after_a_moment(void *unused)
{
    usleep(1000);
    leakscan_check_now();
    return unused;
}

/* The kernel takes long over so many arguments, so the check begins in the middle. */
static void execute_during_check(const char *program)
{
    static char *words[100000];
    for (size_t i = 0; i + 1 < sizeof words / sizeof *words; i++)
        words[i] = (char *)"word";
    start(check_after_a_moment, NULL);
    execve(program, words, (char *[]){NULL});
    CHECK(0);
}

static void print(const char *text)
{
    puts(text);
}

static void end_by(const char *how)
{
    fflush(stdout);
    if (!strcmp(how, "_exit"))
        _exit(0);
    if (!strcmp(how, "_Exit"))
        _Exit(0);
    if (!strcmp(how, "quick_exit"))
        quick_exit(0);
    if (!strcmp(how, "pthread_exit"))
        pthread_exit(NULL);
    if (!strcmp(how, "handler"))
        exit_from_handler();
    if (!strcmp(how, "abort"))
        abort();
    if (!strcmp(how, "segv"))
        raise(SIGSEGV);
    if (!strcmp(how, "exec"))
        execle("/bin/true", "true", NULL, (char *[]){NULL});
    CHECK(!strncmp(how, "second-", 7));
    start(exit_second, (void *)how);
}

static const struct {
    const char *name;
    void (*act)(const char *value);
} actions[] = {{"leak", leak},
               {"secret", keep_secret},
               {"list", build_list},
               {"thread", add_thread},
               {"check", check},
               {"check-for-ever", check_for_ever},
               {"refuse", refuse_call},
               {"kill-on", kill_on_call},
               {"addresses", limit_addresses},
               {"descriptors", use_up_descriptors},
               {"close-errors", close_errors},
               {"file-size", limit_file_size},
               {"drop", drop_privileges},
               {"chroot", change_root},
               {"namespace", enter_process_namespace},
               {"fork", continue_in_child},
               {"replace", replace_self},
               {"link", plant_link},
               {"own-pipe", read_own_pipe},
               {"short-stack", add_thread_on_short_stack},
               {"small-stacks", make_stacks_small},
               {"exec-in-check", execute_during_check},
               {"print", print},
               {"exits", exit_on_four_threads},
               {"end", end_by}};

int main(int argc, char **argv)
{
    static char buffer[BUFSIZ];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    for (int at = 1; at < argc; at++) {
        char *value = argv[at];
        const char *name = strsep(&value, "=");
        size_t i = 0;
        while (strcmp(actions[i].name, name) != 0)
            CHECK(++i < sizeof actions / sizeof *actions);
        actions[i].act(value ? value : "");
        scrub();
    }
    return finish();
}
