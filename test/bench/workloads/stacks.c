// Allocates once from each of COUNT distinct stacks of FRAMES frames. As in a real program, a
// stack shares its outer frames with the one before: it differs in the innermost 5 and, with ever
// less chance, further out (13 new frames on average).
// usage: stacks COUNT FRAMES free|leak
#include "workload.h"

// Beside the steps a stack has malloc, allocate, main and three frames of start-up code.
enum { CHOICES = 16, NUMBERED = 5, OTHER_FRAMES = 6, MOST_STEPS = 250 };

static unsigned char path[MOST_STEPS]; // The innermost step first.
static int leaking;
static void (*const steps[CHOICES])(int);

static NOINLINE void allocate(void)
{
    void *block = malloc(24);
    USE(block);
    if (!leaking)
        free(block);
}

// clang-format off
#define EACH_STEP(DO) \
    DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7) \
    DO(8) DO(9) DO(10) DO(11) DO(12) DO(13) DO(14) DO(15)
// clang-format on
#define DEFINE_STEP(number)                      \
    static NOINLINE void step##number(int level) \
    {                                            \
        if (level > 0)                           \
            steps[path[level - 1]](level - 1);   \
        else                                     \
            allocate();                          \
        USE(number);                             \
    }
#define NAME_STEP(number) step##number,

EACH_STEP(DEFINE_STEP)
static void (*const steps[CHOICES])(int) = {EACH_STEP(NAME_STEP)};

int main(int argc, char **argv)
{
    require(argc == 4, "usage: stacks COUNT FRAMES free|leak");
    int count = atoi(argv[1]), depth = atoi(argv[2]) - OTHER_FRAMES;
    require(count <= 1 << 4 * NUMBERED && depth >= NUMBERED && depth <= MOST_STEPS, "out of range");
    leaking = strcmp(argv[3], "leak") == 0;
    uint64_t random = 88172645463325252U;
    for (int number = 0; number < count; number++) {
        for (int level = 0; level < NUMBERED; level++)
            path[level] = (number >> 4 * (NUMBERED - 1 - level)) % CHOICES;
        for (int level = NUMBERED; level < depth && next_random(&random) % 7 != 0; level++)
            path[level] = next_random(&random) % CHOICES;
        steps[path[depth - 1]](depth - 1);
    }
    return 0;
}
