/* Leaks from the leaves of a random tree of calls. Every block has a size of its own. Its line of
 * output has that size, then the call sites in this file that led to it, innermost first.
 * usage: call_tree SEED BLOCKS KINDS, with a letter of `kinds` for each kind of call to make. */
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "test/unit/unit.h"

#define NOINLINE __attribute__((noinline))
#define USE(value) __asm__ volatile("" : : "r"(value) : "memory")
#define ENTER() (sites[site_count++] = (uintptr_t)__builtin_return_address(0))
#define LEAVE() (site_count--)

enum { DEEPEST = 7, OTHER_STACK = 16 << 20 };

extern const char __executable_start[], etext[];
void call_without_tables(void (*function)(void), uintptr_t *return_address);

static const char *allowed;
static volatile uintptr_t sites[4096];
static volatile size_t site_count, first_site, level, blocks;
static char *volatile trap;

static NOINLINE void descend(void);

static NOINLINE void leak(void)
{
    ENTER();
    void *block = malloc(++blocks);
    USE(block);
    printf("%zu", blocks);
    for (size_t i = site_count; i-- > first_site;)
        if (sites[i] > (uintptr_t)__executable_start && sites[i] <= (uintptr_t)etext)
            printf(" %zu", sites[i] - 1 - (uintptr_t)__executable_start);
    putchar('\n');
    LEAVE();
}

#define FRAME(name, alignment, fixed_size, varying) \
    static NOINLINE void name(void)                 \
    {                                               \
        _Alignas(alignment) char fixed[fixed_size]; \
        USE(varying);                               \
        ENTER();                                    \
        USE(fixed);                                 \
        descend();                                  \
        LEAVE();                                    \
    }
#define VARYING __builtin_alloca(1 + 16 * random_below(6))

FRAME(small, 1, 8, 0)
FRAME(varying, 1, 40, VARYING)
FRAME(realigned, 256, 64, 0)
FRAME(realigned_and_varying, 128, 64, VARYING)
FRAME(large, 1, 70000, 0)
FRAME(huge, 1, 600000, 0)

/* Every preserved register holds a number, the frame pointer too where that is free. */
static NOINLINE void crowded(void)
{
    ENTER();
#define EACH(DO) DO(a) DO(b) DO(c) DO(d) DO(e) DO(f) DO(g) DO(h) DO(i) DO(j) DO(k) DO(l)
#define LOAD(name) size_t name = blocks;
#define KEEP(name) USE(name);
    EACH(LOAD)
    descend();
    EACH(KEEP)
    LEAVE();
}

static NOINLINE void recurse(size_t times)
{
    ENTER();
    if (times)
        recurse(times - 1);
    else
        descend();
    LEAVE();
}

static NOINLINE void recursive(void)
{
    ENTER();
    recurse(random_below(45));
    LEAVE();
}

static int compare(const void *left, const void *right)
{
    descend();
    return *(const char *)left - *(const char *)right;
}

static NOINLINE void called_back(void)
{
    char letters[] = "ba";
    ENTER();
    qsort(letters, 2, 1, compare);
    LEAVE();
}

static void handle(int signal)
{
    descend();
    CHECK(signal != SIGSEGV || !mprotect(trap, 1, PROT_WRITE));
}

static NOINLINE void signalled(void)
{
    ENTER();
    raise(random_below(2) ? SIGUSR1 : SIGUSR2);
    LEAVE();
}

/* It makes no frame, and faults at its first instruction. */
static NOINLINE void touch(volatile char *place)
{
    *place = 1;
}

static NOINLINE void interrupted(void)
{
    ENTER();
    CHECK(!mprotect(trap, 1, PROT_NONE));
    touch(trap);
    LEAVE();
}

static NOINLINE void without_tables(void)
{
    ENTER();
    call_without_tables(descend, (uintptr_t *)&sites[site_count++]);
    site_count -= 2;
}

static void *map(size_t size)
{
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(start != MAP_FAILED);
    return start;
}

static void *begin_stack(void *argument)
{
    size_t outer = first_site;
    first_site = site_count;
    descend();
    first_site = outer;
    return argument;
}

static NOINLINE void on_coroutine(void)
{
    ucontext_t caller;
    ucontext_t callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = map(OTHER_STACK), .ss_size = OTHER_STACK};
    callee.uc_link = &caller;
    makecontext(&callee, (void (*)(void))begin_stack, 0);
    /* The kernel would take the signal stack for free while the thread is away from it. */
    stack_t signal_stack;
    CHECK(!sigaltstack(NULL, &signal_stack));
    if (!(signal_stack.ss_flags & SS_ONSTACK))
        swapcontext(&caller, &callee);
    munmap(callee.uc_stack.ss_sp, OTHER_STACK);
}

static NOINLINE void on_thread(void)
{
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, begin_stack, NULL) && !pthread_join(thread, NULL));
}

static const struct {
    char letter;
    void (*call)(void);
} kinds[] = {
    {'p', small},     {'v', varying},     {'a', realigned},      {'A', realigned_and_varying},
    {'h', huge},      {'f', crowded},     {'r', recursive},      {'q', called_back},
    {'s', signalled}, {'i', interrupted}, {'n', without_tables}, {'c', on_coroutine},
    {'t', on_thread}, {'l', large}};

static NOINLINE void descend(void)
{
    ENTER();
    level++;
    for (size_t calls = 1 + random_below(2); calls; calls--) {
        size_t kind = random_below(sizeof kinds / sizeof *kinds);
        if (level == DEEPEST || !random_below(4))
            leak();
        else if (strchr(allowed, kinds[kind].letter))
            kinds[kind].call();
    }
    level--;
    LEAVE();
}

int main(int argc, char **argv)
{
    CHECK(argc == 4);
    seed_random(strtoul(argv[1], NULL, 10));
    allowed = argv[3];
    trap = map(1);
    struct sigaction action = {.sa_handler = handle, .sa_flags = SA_NODEFER};
    CHECK(!sigaction(SIGUSR1, &action, NULL) && !sigaction(SIGSEGV, &action, NULL));
    action.sa_flags |= SA_ONSTACK;
    CHECK(!sigaction(SIGUSR2, &action, NULL));
    CHECK(!sigaltstack(&(stack_t){.ss_sp = map(OTHER_STACK), .ss_size = OTHER_STACK}, NULL));
    while (blocks < strtoul(argv[2], NULL, 10))
        descend();
}
