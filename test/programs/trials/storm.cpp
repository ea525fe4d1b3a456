// Checks again and again while other threads do all that could upset a check. The planted leaks
// must be the only ones, every time.
// usage: storm SEED CHECKS CHECKERS IDLE-THREADS wait|race PLUGIN
#include "scenario.h"

#include <atomic>
#include <leakscan.h>
#include <random>
#include <spawn.h>
#include <stdexcept>
#include <string>
#include <vector>

namespace
{

enum { PLANTED_BLOCKS = 7, SLOTS = 64, HANDLER_SIZE = 100, BURST = 200, REST_US = 2000 };

struct Node {
    Node *children[3];
};

using Random = std::minstd_rand;

std::atomic<bool> calm;
std::atomic<long> checks_left, forks, fork_handler_calls, signals_taken;
std::atomic<Node *> mailboxes[SLOTS];
const char *plugin_path;
unsigned seed;
char *volatile margins[2];
thread_local void *volatile held_by_thread;

// The margins keep the leaks away from any address that another block ever has.
void *plant(void * /*unused*/)
{
    enum { MARGIN = 120000 };
    margins[0] = static_cast<char *>(block(MARGIN)) + MARGIN / 2;
    lose(1001);
    lose(1002);
    auto **parent = static_cast<void **>(block(1003));
    put(&parent[0], 1004);
    put(&parent[1], 1005);
    auto **first = static_cast<void **>(block(1007));
    auto **second = static_cast<void **>(block(1006));
    *first = second;
    *second = first;
    USE(first);
    margins[1] = static_cast<char *>(block(MARGIN)) + MARGIN / 2;
    return nullptr;
}

size_t any_size(Random &random)
{
    return sizeof(Node) + random() % (random() % 64 ? 600 : 300000);
}

Node *grow_tree(Random &random, int depth)
{
    size_t size = any_size(random);
    auto *node = static_cast<Node *>(random() % 4 ? malloc(size) : memalign(64, size));
    for (Node *&child : node->children)
        child = depth && random() % 2 ? grow_tree(random, depth - 1) : nullptr;
    return node;
}

void fell_tree(Node *node)
{
    if (!node)
        return;
    for (Node *child : node->children)
        fell_tree(child);
    free(node);
}

void pass_blocks(Random &random)
{
    fell_tree(mailboxes[random() % SLOTS].exchange(grow_tree(random, 2)));
}

void resize_blocks(Random &random)
{
    Node *node = mailboxes[random() % SLOTS].exchange(nullptr);
    if (node)
        node = static_cast<Node *>(realloc(node, any_size(random)));
    fell_tree(mailboxes[random() % SLOTS].exchange(node));
}

NOINLINE void throw_from(unsigned depth)
{
    std::vector<std::string> words(2, std::string(50, 'w'));
    if (!depth)
        throw std::runtime_error(words[0]);
    throw_from(depth - 1);
    USE(words.data());
}

void throw_and_catch(Random &random)
{
    try {
        throw_from(random() % 4);
    } catch (const std::runtime_error &error) {
        CHECK(*error.what() == 'w');
    }
}

void *pass_through(void *tree)
{
    put(&held_by_thread, 300);
    free(held_by_thread);
    return tree;
}

void *end_by_unwinding(void *tree)
{
    pthread_exit(tree);
}

void *fell_alone(void *tree)
{
    fell_tree(static_cast<Node *>(tree));
    return nullptr;
}

void start_threads(Random &random)
{
    CHECK(pthread_detach(start(fell_alone, grow_tree(random, 1))) == 0);
    void *tree = nullptr;
    CHECK(pthread_join(start(random() % 2 ? pass_through : end_by_unwinding, grow_tree(random, 1)),
                       &tree) == 0);
    fell_tree(static_cast<Node *>(tree));
}

void start_processes(Random &random)
{
    pid_t child = 0;
    if (random() % 4 == 0) {
        char *const words[] = {const_cast<char *>("true"), nullptr};
        CHECK(posix_spawn(&child, "/bin/true", nullptr, nullptr, words, words + 1) == 0);
    } else {
        forks++;
        child = fork();
    }
    if (child == 0) {
        for (int i = 0; i < 20; i++)
            resize_blocks(random);
        _exit(0);
    }
    int status = -1;
    CHECK(waitpid(-1, &status, 0) == child && status == 0);
}

void load_plugin(Random & /*unused*/)
{
    void *plugin = load(plugin_path, RTLD_NOW);
    call_in(plugin, "work");
    CHECK(dlclose(plugin) == 0);
}

void map_memory(Random &random)
{
    int sharing = random() % 2 ? MAP_SHARED : MAP_PRIVATE;
    auto **pages = static_cast<Node **>(
        mmap(nullptr, PAGES, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0));
    CHECK(pages != MAP_FAILED);
    if (sharing == MAP_PRIVATE && random() % 4 == 0)
        CHECK(madvise(pages, PAGES, random() % 2 ? MADV_DONTFORK : MADV_WIPEONFORK) == 0);
    pages[1000] = grow_tree(random, 1);
    scrub();
    usleep(REST_US);
    fell_tree(pages[1000]);
    CHECK(munmap(pages, PAGES) == 0);
}

// Handler and thread use two sizes that glibc has ready in the thread's cache, as is safe alone.
void allocate_in_handler(int /*unused*/)
{
    free(block(HANDLER_SIZE));
    signals_taken++;
}

void take_signals(Random & /*unused*/)
{
    free(block(24));
}

void start_timer()
{
    free(block(HANDLER_SIZE));
    free(block(24));
    sigevent event = {};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = SIGUSR1;
    event._sigev_un._tid = gettid();
    static timer_t timer; // Before glibc 2.33 it points to a block.
    const itimerspec often = {{0, 700000}, {0, 700000}};
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 &&
          timer_settime(timer, 0, &often, nullptr) == 0);
}

struct Activity {
    void (*step)(Random &);
    int burst;
};

const Activity activities[] = {{pass_blocks, BURST},  {resize_blocks, BURST},
                               {throw_and_catch, 10}, {start_threads, 2},
                               {start_processes, 1},  {load_plugin, 1},
                               {map_memory, 1},       {take_signals, 20 * BURST}};

void *work(void *argument)
{
    const auto *activity = static_cast<const Activity *>(argument);
    Random random(seed * 100 + static_cast<unsigned>(activity - activities));
    if (activity->step == take_signals)
        start_timer();
    do {
        for (int i = 0; i < activity->burst; i++)
            activity->step(random);
        usleep(random() % REST_US);
    } while (!calm);
    if (activity->step == take_signals)
        signal(SIGUSR1, SIG_IGN);
    return nullptr;
}

void *check(void * /*unused*/)
{
    while (checks_left-- > 0) {
        long found = leakscan_check_now();
        if (found != PLANTED_BLOCKS) {
            dprintf(1, "a check gave %ld\n", found);
            abort();
        }
    }
    return nullptr;
}

void start_idle_threads(int count)
{
    pthread_attr_t small;
    CHECK(pthread_attr_init(&small) == 0 && pthread_attr_setstacksize(&small, 256 << 10) == 0);
    pthread_t thread;
    for (int i = 0; i < count; i++)
        CHECK(pthread_create(&thread, &small, hold_and_park, nullptr) == 0);
    await_ready(count);
}

NOINLINE void plant_on_own_stack()
{
    enum { STACK = 1 << 20 };
    pthread_attr_t attributes;
    pthread_t thread;
    void *stack = map_pages(STACK);
    CHECK(pthread_attr_init(&attributes) == 0 &&
          pthread_attr_setstack(&attributes, stack, STACK) == 0 &&
          pthread_create(&thread, &attributes, plant, nullptr) == 0 &&
          pthread_join(thread, nullptr) == 0 && munmap(stack, STACK) == 0);
}

} // namespace

int main(int argc, char **argv)
{
    CHECK(argc == 7);
    seed = static_cast<unsigned>(atoi(argv[1]));
    bool races_exit = !strcmp(argv[5], "race");
    checks_left = races_exit ? INT32_MAX : atol(argv[2]);
    plugin_path = argv[6];
    plant_on_own_stack();
    CHECK(signal(SIGUSR1, allocate_in_handler) != SIG_ERR);
    CHECK(pthread_atfork([] { fork_handler_calls++; }, nullptr, nullptr) == 0);
    start_idle_threads(atoi(argv[4]));

    std::vector<pthread_t> workers, checkers;
    for (const Activity &activity : activities)
        workers.push_back(start(work, const_cast<Activity *>(&activity)));
    for (int i = atoi(argv[3]); i > 0; i--)
        checkers.push_back(start(check, nullptr));
    if (races_exit) {
        usleep(Random(seed)() % 30000);
        say_ok();
        exit(0);
    }
    for (pthread_t thread : checkers)
        CHECK(pthread_join(thread, nullptr) == 0);
    while (!signals_taken)
        usleep(REST_US);
    calm = true;
    for (pthread_t thread : workers)
        CHECK(pthread_join(thread, nullptr) == 0);
    CHECK(fork_handler_calls == forks && waitpid(-1, nullptr, WNOHANG | __WALL) == -1);
    return finish();
}
