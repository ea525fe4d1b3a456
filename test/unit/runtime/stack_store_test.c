/* The store of distinct stacks. */
#include <pthread.h>

#include "runtime/stacks/store.h"
#include "test/unit/unit.h"

enum { STACKS = 1500, DEEPEST = 60, THREADS = 4 };

static struct stack {
    uint32_t frames[DEEPEST];
    size_t depth;
    bool cut;
} stacks[STACKS];

static uint32_t ids[THREADS][STACKS];

/* Most differ from an earlier one in one respect, or in none. */
static void make_stacks(void)
{
    stacks[0].depth = 1;
    for (size_t i = 0; i < DEEPEST; i++)
        stacks[0].frames[i] = 1 + (uint32_t)random_below(3);
    for (size_t i = 1; i < STACKS; i++) {
        struct stack *stack = &stacks[i];
        *stack = stacks[random_below(i)];
        uint64_t change = random_below(4);
        if (change == 0)
            stack->depth = 1 + random_below(DEEPEST);
        else if (change == 1)
            stack->frames[random_below(stack->depth)] ^= 1U << 31;
        else if (change == 2)
            stack->cut = !stack->cut;
    }
}

static void *intern_all(void *results)
{
    for (size_t i = 0; i < STACKS; i++)
        ((uint32_t *)results)[i] =
            ls_stack_intern(stacks[i].frames, stacks[i].depth, stacks[i].cut);
    return NULL;
}

static bool are_same(const struct stack *a, const struct stack *b)
{
    return a->depth == b->depth && a->cut == b->cut &&
           !memcmp(a->frames, b->frames, a->depth * sizeof *a->frames);
}

static void check_stack(size_t index)
{
    uint32_t id = ids[0][index];
    CHECK(id && id < ls_stack_id_limit());
    struct stack copy = {0};
    copy.depth = ls_stack_frames(id, copy.frames, DEEPEST, &copy.cut);
    CHECK(are_same(&copy, &stacks[index]));

    uint32_t innermost[2] = {0};
    CHECK_EQUAL(ls_stack_frames(id, innermost, 1, &copy.cut), copy.depth);
    CHECK(innermost[0] == copy.frames[0] && !innermost[1]);
    for (size_t other = 0; other < index; other++)
        CHECK_EQUAL(ids[0][other] == id, are_same(&stacks[other], &copy));
}

/* A third are marked and a third kept. The others come back in the room that they left. */
static void sweep(void)
{
    uint32_t limit = ls_stack_id_limit();
    uint64_t *marks = calloc(limit / 64 + 1, sizeof *marks);
    CHECK(marks && ls_stacks_are_full());
    for (size_t i = 0; i < STACKS; i += 3) {
        ls_stack_mark(marks, ids[0][i]);
        CHECK_EQUAL(ls_stack_keep(ids[0][i + 1]), ids[0][i + 1]);
    }
    CHECK(ls_stacks_sweep(marks) < limit - 100 && !ls_stacks_are_full());
    CHECK(!ls_stacks_verify());
    free(marks);

    intern_all(ids[0]);
    CHECK_EQUAL(ls_stack_id_limit(), limit);
    CHECK(!ls_stacks_verify());
    for (size_t i = 0; i < STACKS; i++) {
        CHECK(i % 3 == 2 || ids[0][i] == ids[1][i]);
        check_stack(i);
    }
}

int main(void)
{
    seed_random(1);
    make_stacks();
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        CHECK(!pthread_create(&threads[i], NULL, intern_all, ids[i]));
    for (size_t i = 0; i < THREADS; i++) {
        CHECK(!pthread_join(threads[i], NULL));
        CHECK(!memcmp(ids[i], ids[0], sizeof ids[0]));
    }
    for (size_t i = 0; i < STACKS; i++)
        check_stack(i);
    CHECK(!ls_stacks_verify());
    sweep();
    bool cut = true;
    CHECK(ls_stack_frames(0, NULL, 0, &cut) == 0 && !cut);
}
