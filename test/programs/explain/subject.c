/* Loses blocks as its arguments say. Each run adds a line to the file `runs`. */
#include "scenario.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>

static void *volatile slots[12];

static NOINLINE void forget(int slot)
{
    slots[slot] = NULL;
}

#define KEEP(slot) put(&slots[slot], 100 + (slot))

/* Twelve records, of which all or only one are held at a time. */
static NOINLINE void lose_twelve(int at_once)
{
#define LOSE(slot) (KEEP(slot), at_once ? (void)0 : forget(slot))
    LOSE(0);
    LOSE(1);
    LOSE(2);
    LOSE(3);
    LOSE(4);
    LOSE(5);
    LOSE(6);
    LOSE(7);
    LOSE(8);
    LOSE(9);
    LOSE(10);
    LOSE(11);
    for (int slot = 0; slot < 12; slot++)
        forget(slot);
}

static NOINLINE void lose_if_told(void)
{
    char line[32];
    while (fgets(line, sizeof line, stdin) && strcmp(line, "quit\n") != 0) {
        KEEP(0);
        if (strcmp(line, "lose\n") != 0)
            free(slots[0]);
        forget(0);
    }
}

static NOINLINE void free_holder(void)
{
    void *volatile *holder = calloc(4, sizeof *holder);
    put(&holder[3], 200);
    free((void *)holder);
    NO_TAIL();
}

/* Runs a command under a filter that refuses one request of ptrace's. */
static void refuse(unsigned request, char **command)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ptrace, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, request, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    CHECK(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
    CHECK(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter));
    execv(*command, command);
}

static void ignore(int number)
{
    (void)number;
}

/* Signals, waits and children, while the block is being followed. */
static NOINLINE void keep_busy(void)
{
    void *volatile held = block(300);
    signal(SIGTRAP, ignore);
    signal(SIGUSR1, ignore);
    for (int round = 0; round < 20; round++)
        CHECK(!raise(SIGTRAP) && !raise(SIGUSR1) && !usleep(100));
    // NOLINTNEXTLINE(cert-env33-c): a shell is what the test is about.
    CHECK(system("exit 7") == 7 << 8);
    USE(held);
}

int main(int argc, char **argv)
{
    if (argc > 2 && !strncmp(argv[1], "without-", 8))
        refuse(strcmp(argv[1], "without-ptrace") ? PTRACE_POKEUSER : PTRACE_SEIZE, argv + 2);
    int status = 0;
    for (char **word = argv + 1; *word; word++) {
        if (!strcmp(*word, "in-turn") || !strcmp(*word, "at-once"))
            lose_twelve(**word == 'a');
        else if (!strcmp(*word, "input"))
            lose_if_told();
        else if (!strcmp(*word, "holder"))
            free_holder();
        else if (!strcmp(*word, "variable"))
            KEEP(1), forget(1);
        else if (!strcmp(*word, "busy"))
            keep_busy();
        else if (!strcmp(*word, "fail"))
            status = 5;
    }
    CHECK(write(open("runs", O_WRONLY | O_CREAT | O_APPEND, 0600), "run\n", 4) == 4);
    return finish() + status;
}
