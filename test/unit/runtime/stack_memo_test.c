/* The memo against the walk that it spares, on a made-up stack that keeps changing. */
#include "runtime/stacks/memo.h"
#include "test/unit/unit.h"

enum { WORDS = 200, LONGEST_WALK = 40, HOOKS = 3 };

static uintptr_t stack[WORDS];
static struct ls_memo memo;
static size_t walks, losses;

struct walk {
    uint64_t slots[LONGEST_WALK];
    size_t count;
    uint32_t id;
};

/* As in a real walk, each word says where the next one is, and whether there is one. */
static struct walk walk_from(const uintptr_t *record, unsigned hook)
{
    struct walk walk = {0};
    uint64_t hash = hook + 1;
    for (size_t distance = 1;;) {
        uintptr_t value = record[distance];
        hash = (hash + value) * 0x9e3779b97f4a7c15U;
        if (value % 16 == 0 || walk.count == LONGEST_WALK)
            break;
        distance += 1 + value % 4;
        walk.slots[walk.count++] = record[distance] << LS_SLOT_DISTANCE_BITS | distance;
    }
    walk.id = (uint32_t)(hash >> 32) | 1;
    return walk;
}

static void capture(const uintptr_t *record, unsigned hook)
{
    struct walk walk = walk_from(record, hook);
    memo.miss = (struct ls_memo_miss){ls_memo_first_key(record, hook), 0};
    if (!memo.used || !ls_memo_find(&memo, record, hook)) {
        struct ls_memo_miss miss = memo.miss;
        walks++;
        CHECK(miss.proved <= walk.count);
        if (!ls_memo_make_room(&memo, walk.count)) {
            losses++;
            miss = (struct ls_memo_miss){ls_memo_first_key(record, hook), 0};
        }
        ls_memo_add(&memo, miss.key, walk.slots + miss.proved, walk.count - miss.proved, walk.id);
    }
    CHECK_EQUAL(ls_memo_find(&memo, record, hook), walk.id);
}

static uintptr_t random_word(void)
{
    return 0x1234500000 + random_below(32);
}

int main(void)
{
    seed_random(1);
    for (size_t i = 0; i < WORDS; i++)
        stack[i] = random_word();
    for (size_t step = 0; step < 200000; step++) {
        size_t changed = random_below(WORDS / 2);
        stack[changed] = random_word();
        size_t start = random_below(4);
        capture(stack + start, (unsigned)random_below(HOOKS));
        CHECK(step % 1000 || !ls_memo_verify(&memo));
    }
    /* It has grown to its full size, and filled that too. */
    CHECK(losses > 6);

    capture(stack, 0);
    size_t before = walks;
    stack[WORDS - 1]++;
    capture(stack, 0);
    CHECK_EQUAL(walks, before);
    ls_memo_forget(&memo);
    capture(stack, 0);
    CHECK_EQUAL(walks, before + 1);

    *ls_memo_bucket(&memo, ls_memo_next(&memo, NULL)->key) = 0;
    CHECK_TEXT(ls_memo_verify(&memo), "an entry of the memo cannot be found by its key");
}
