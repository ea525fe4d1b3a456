// A process that knows nothing of leakscan. It takes orders a line at a time, answers each with its
// process id, and aborts at any sign of having been disturbed.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/prctl.h>

#include <atomic>
#include <chrono>
#include <map>
#include <string>

#include "scenario.h"

namespace shop
{
struct Session {
    virtual ~Session() = default;
    char name[200] = "a-secret-name\n\x1b[31m";
};
} // namespace shop

struct Page {
    virtual ~Page() = default;
    char body[1000] = {};
};

std::map<int, Page *> page_cache;
extern "C" NOINLINE void on_timer()
{
    NO_TAIL();
}

static NOINLINE void lose_sessions()
{
    for (int i = 0; i < 10; i++) {
        void *session = new shop::Session;
        USE(session);
    }
}

static NOINLINE void lose_shapes()
{
    void **list = nullptr;
    for (int i = 0; i < 6; i++) {
        void **node = static_cast<void **>(calloc(1, 56));
        *node = list;
        list = node;
    }
    USE(list);
    void *text = strdup("some words that are private, and fairly long as well, at eighty bytes");
    auto *timer = static_cast<void (**)()>(calloc(1, 104));
    timer[1] = on_timer;
    USE(text);
    USE(timer);
}

static void grow()
{
    for (int i = 0; i < 100; i++)
        page_cache[static_cast<int>(page_cache.size())] = new Page;
}

static std::atomic<unsigned long> rounds[4];

// It hardly leaves the allocator. Its sum passes through a vector register.
static void *churn(void *argument)
{
    size_t number = reinterpret_cast<size_t>(argument), random = number + 1;
    size_t *kept[512] = {};
    double sum = 0;
    for (;;) {
        random = random * 6364136223846793005 + 1442695040888963407;
        size_t *&slot = kept[random >> 55],
               size = 16 + (random >> 20) % (random & 0xf000 ? 200 : 9000);
        CHECK(!slot || *slot == ~reinterpret_cast<size_t>(&slot));
        if (slot && (random & 0x30000) == 0) {
            slot = static_cast<size_t *>(realloc(slot, size));
        } else {
            free(slot);
            slot = static_cast<size_t *>(malloc(size));
            *slot = ~reinterpret_cast<size_t>(&slot);
        }
        CHECK(sum == static_cast<double>(rounds[number].load(std::memory_order_relaxed)));
        rounds[number].store(static_cast<unsigned long>(++sum), std::memory_order_relaxed);
    }
}

static void start_churning(size_t count)
{
    for (size_t i = 0; i < count; i++)
        start(churn, reinterpret_cast<void *>(i));
    while (!rounds[count - 1])
        usleep(1000);
}

static std::atomic<unsigned> timeouts;

static void *wait_in_epoll(void * /*unused*/)
{
    epoll_event event;
    for (int set = epoll_create1(0);; timeouts++) {
        auto began = std::chrono::steady_clock::now();
        CHECK(epoll_wait(set, &event, 1, 200) == 0);
        CHECK(std::chrono::steady_clock::now() - began >= std::chrono::milliseconds(199));
    }
}

static void *sleep_long(void * /*unused*/)
{
    for (;;)
        CHECK(usleep(900000) == 0);
}

static void verify()
{
    sigset_t blocked;
    CHECK(waitpid(-1, nullptr, __WALL | WNOHANG) < 0 && errno == ECHILD);
    CHECK(pthread_sigmask(SIG_BLOCK, nullptr, &blocked) == 0 && !sigismember(&blocked, SIGTERM) &&
          sigismember(&blocked, SIGUSR2));
}

static void await_progress()
{
    for (auto &count : rounds)
        for (unsigned long before = count; before && count == before;)
            usleep(1000);
}

static void install_filter(long call, unsigned action)
{
    sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                           BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, static_cast<unsigned>(call), 0, 1),
                           BPF_STMT(BPF_RET | BPF_K, action),
                           BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    sock_fprog program = {4, rules};
    CHECK(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
          !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
}

static void *volatile *volatile hiding_place;

static NOINLINE void hide(int advice, int sharing)
{
    void *page = mmap(nullptr, 3 << 16, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
    CHECK(page != MAP_FAILED && !munmap(page, 1 << 16));
    hiding_place = reinterpret_cast<void *volatile *>(static_cast<char *>(page) + (1 << 16));
    CHECK(!madvise((void *)hiding_place, 2 << 16, advice));
    put(hiding_place, 300);
}

static NOINLINE void hide_in_break()
{
    put(static_cast<void **>(sbrk(4096)), 300);
}

static NOINLINE void install_signal_stack()
{
    stack_t stack = {block(65536), 0, 65536};
    CHECK(!sigaltstack(&stack, nullptr));
}

static NOINLINE void damage()
{
    auto *victim = static_cast<size_t *>(block(5000));
    USE(victim);
    victim[opaque(0) - 1] = 0x4141414141414141;
    USE(victim);
}

// Blocks from before an attach, to be resized and freed after it.
static char *old_blocks[3];

static void keep_old()
{
    for (size_t i = 0; i < 3; i++)
        old_blocks[i] = static_cast<char *>(block(40 << 7 * i));
}

static void use_old()
{
    for (size_t i = 0; i < 3; i++) {
        char *moved = static_cast<char *>(realloc(old_blocks[i], 400 << 7 * i));
        CHECK(filled(moved, 0x11, 40 << 7 * i));
        free(moved);
        old_blocks[i] = nullptr;
    }
}

static void *fill_cache_and_park(void * /*unused*/)
{
    void *blocks[5];
    for (auto &one : blocks)
        one = block(64);
    for (auto &one : blocks) {
        free(one);
        one = nullptr;
    }
    static thread_local void *volatile own;
    put(&own, 300);
    park();
    return nullptr;
}

static void fork_among_threads()
{
    start(fill_cache_and_park, nullptr);
    await_ready(1);
    if (fork() != 0)
        for (;;)
            pause();
}

static NOINLINE void lose_in_plugin(const char *path)
{
    void *plugin = dlopen(path, RTLD_NOW);
    CHECK(plugin);
    reinterpret_cast<void (*)()>(dlsym(plugin, "plugin_lose"))();
}

static void *serve(void * /*unused*/);

static void hand_over()
{
    start(serve, nullptr);
    pthread_exit(nullptr);
}

// NOLINTBEGIN(cert-err58-cpp): a lambda without captures cannot throw.
static const struct {
    const char *name;
    void (*obey)();
} orders[] = {
    {"lose", lose_sessions},
    {"shapes", lose_shapes},
    {"grow", grow},
    {"churn", [] { start_churning(4); }},
    {"churn-alone", [] { dprintf(1, "%d\n", getpid()), churn(nullptr); }},
    {"wait", [] { start(wait_in_epoll, nullptr), start(sleep_long, nullptr); }},
    {"timed-out", [] { CHECK(timeouts); }},
    {"verify", verify},
    {"progress", await_progress},
    {"kill-on-clone", [] { install_filter(SYS_clone, SECCOMP_RET_KILL_PROCESS); }},
    {"kill-on-reboot", [] { install_filter(SYS_reboot, SECCOMP_RET_KILL_PROCESS); }},
    {"dontfork", [] { hide(MADV_DONTFORK, MAP_PRIVATE); }},
    {"wipeonfork", [] { hide(MADV_WIPEONFORK, MAP_PRIVATE); }},
    {"dontdump", [] { hide(MADV_DONTDUMP, MAP_PRIVATE); }},
    {"shared", [] { hide(MADV_NORMAL, MAP_SHARED); }},
    {"sbrk", hide_in_break},
    {"signal-stack", install_signal_stack},
    {"damage", damage},
    {"keep-old", keep_old},
    {"use-old", use_old},
    {"fork", fork_among_threads},
    {"plugin", [] { lose_in_plugin("./plugin.so"); }},
    {"end-main", hand_over},
    {"undumpable", [] { prctl(PR_SET_DUMPABLE, 0); }},
    {"abort", [] { raise(SIGABRT); }},
    {"exit", [] { exit(0); }},
};
// NOLINTEND(cert-err58-cpp)

static NOINLINE bool obey_next()
{
    char line[64] = "";
    errno = EDOM;
    ssize_t length = read(0, line, sizeof line - 1);
    CHECK(length >= 0 && errno == EDOM);
    for (const auto &order : orders)
        if (length && !strncmp(line, order.name, length - 1) && !order.name[length - 1])
            return order.obey(), true;
    return false;
}

static void *serve(void * /*unused*/)
{
    do {
        dprintf(1, "%d\n", getpid());
        scrub();
    } while (obey_next());
    _exit(2);
}

int main()
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, SIGUSR2);
    sigprocmask(SIG_BLOCK, &one, nullptr);
    signal(SIGCHLD, [](int /*signal*/) { abort(); });
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    serve(nullptr);
}
