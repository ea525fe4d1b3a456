/* The block table against a plain list. It never reads a block, so the addresses are made up. */
#include <pthread.h>

#include "scanner/table/update.h"
#include "test/unit/unit.h"

enum { MOST_BLOCKS = 400, STEPS = 6000, THREADS = 4, THREAD_SLOTS = 512, THREAD_STEPS = 100000 };

#define BASE 0x7f0000000000UL

static struct ls_table table;
static struct ls_table_writer writer;
static struct ls_block model[MOST_BLOCKS];
static size_t model_count;

static void start_table(unsigned slot_shift)
{
    table = (struct ls_table){.slot_shift = slot_shift};
    writer = (struct ls_table_writer){0};
    model_count = 0;
}

static void check_same(struct ls_block actual, struct ls_block expected)
{
    CHECK_EQUAL(actual.address, expected.address);
    CHECK_EQUAL(actual.size, expected.size);
    CHECK_EQUAL(actual.usable, expected.usable);
    CHECK_EQUAL(actual.stack, expected.stack);
    CHECK_EQUAL(actual.flags & ~LS_BLOCK_LARGE, expected.flags);
    CHECK_EQUAL(actual.generation, expected.generation);
}

static size_t live_blocks(void)
{
    size_t count = 0;
    for (struct ls_region *region = NULL; (region = ls_table_next_region(&table, region));)
        for (size_t i = 0; i < (size_t)LS_REGION_SIZE >> ls_cell_shift(&table); i++)
            count += (size_t)__builtin_popcountll(region->cells[i].live);
    return count;
}

/* Crowded around the ends of a few regions, some of them far apart. */
static uintptr_t random_address(void)
{
    static const uintptr_t regions[] = {1, 2, 33, 5000, 1 << 16};
    uintptr_t spread = random_below(4) ? 2048 : 65536;
    uintptr_t end = BASE + regions[random_below(LS_COUNT_OF(regions))] * LS_REGION_SIZE;
    return ls_align_down(end - spread + random_below(2 * spread), 1UL << table.slot_shift);
}

static struct ls_block random_block(uintptr_t address)
{
    static const size_t limits[] = {1, 9, 17, 17, 17, 17, 64, 64, 1100, 1100, 1 << 23, 1UL << 35};
    size_t size = random_below(limits[random_below(LS_COUNT_OF(limits))]);
    return (struct ls_block){.address = address,
                             .size = size,
                             .usable = ls_align_up(size, 8) + 8 * random_below(2),
                             .stack = (uint32_t)random_below(LS_NONE),
                             .flags = random_below(4) ? 0 : LS_BLOCK_ARRAY,
                             .generation = (uint8_t)random_below(256)};
}

static struct ls_block *last_up_to(uintptr_t pointer)
{
    struct ls_block *best = NULL;
    for (struct ls_block *block = model; block < model + model_count; block++)
        if (block->address <= pointer && (!best || block->address > best->address))
            best = block;
    return best;
}

/* A block at an address that is taken replaces the one there. */
static void add(void)
{
    struct ls_block block = random_block(random_address());
    struct ls_block *last = last_up_to(block.address + ls_max(block.usable, 1) - 1);
    bool replaces = last && last->address == block.address;
    if (!replaces && (model_count == MOST_BLOCKS ||
                      (last && last->address + ls_max(last->usable, 1) > block.address)))
        return;
    CHECK(ls_table_add(&table, &writer, block, random_below(2)));
    *(replaces ? last : &model[model_count++]) = block;
}

static void remove_at(uintptr_t address)
{
    struct ls_block *block = last_up_to(address);
    struct ls_block removed = {0};
    bool exists = block && block->address == address;
    CHECK_EQUAL(ls_table_remove(&table, &writer, address, &removed, random_below(2)), exists);
    if (exists) {
        check_same(removed, *block);
        *block = model[--model_count];
    }
}

static void flag(const struct ls_block *near)
{
    const size_t offsets[] = {0, near->size / 2, near->size - 1, near->size, near->size + 1};
    uintptr_t pointer = near->address + offsets[random_below(LS_COUNT_OF(offsets))];
    const uint32_t stacks[] = {LS_NONE, near->stack, near->stack / 2};
    uint32_t stack = stacks[random_below(LS_COUNT_OF(stacks))];
    enum ls_block_flag mark = random_below(2) ? LS_BLOCK_IGNORED : LS_BLOCK_REPORTED;

    struct ls_block *block = last_up_to(pointer);
    /* The pointer to an empty array lies just past its cookie. */
    bool hits =
        block && (stack == LS_NONE || stack == block->stack) &&
        pointer - block->address < ls_max(block->size, 1) + !!(block->flags & LS_BLOCK_ARRAY);
    CHECK_EQUAL(ls_table_flag(&table, &writer, pointer, stack, mark), hits);
    if (hits)
        block->flags |= mark;
}

static void agrees_with_a_list(uint64_t seed)
{
    seed_random(seed);
    start_table(3 + seed % 2);
    for (size_t step = 0; step < STEPS; step++) {
        /* The table fills and drains in turn. */
        uint64_t choice = random_below(step / 1500 % 2 ? 12 : 40);
        if (!model_count || choice > 5)
            add();
        else if (choice == 5)
            flag(&model[random_below(model_count)]);
        else
            remove_at(choice ? model[random_below(model_count)].address : random_address());
    }
    CHECK_EQUAL(live_blocks(), model_count);
    CHECK(!ls_table_verify(&table));
    while (model_count)
        remove_at(model[0].address);
    CHECK_EQUAL(live_blocks(), 0);
}

static void holds_a_block_in_every_slot(uint64_t seed)
{
    seed_random(seed);
    start_table(3 + seed % 2);
    const size_t count = 4UL * LS_CELL_SLOTS;
    size_t stride = 2 * random_below(count / 2) + 1;
    for (; model_count < count; model_count++) {
        uintptr_t address = BASE + (model_count * stride % count << table.slot_shift);
        model[model_count] = (struct ls_block){address, 5, 8, (uint32_t)model_count, 0, 0};
        CHECK(ls_table_add(&table, &writer, model[model_count], true));
    }
    while (model_count)
        remove_at(model[random_below(model_count)].address);
}

static void forgets_records_under_a_large_block(void)
{
    start_table(4);
    CHECK(ls_table_add(&table, &writer, (struct ls_block){BASE + 64, 2000, 2000, 1, 0, 0}, true));
    model[model_count++] = (struct ls_block){BASE + 16, 5000, 5000, 2, 0, 0};
    CHECK(ls_table_add(&table, &writer, model[0], true));
    remove_at(BASE + 64);
    remove_at(BASE + 16);
}

struct share {
    pthread_t thread;
    size_t number, steps;
    struct ls_table_writer writer;
    uint32_t stacks[THREAD_SLOTS]; /* 0 where there is no block. */
};

/* Neighbouring slots belong to different threads, so all of them meet in every cell. */
static void *churn(void *argument)
{
    struct share *share = argument;
    struct ls_table_writer *own = &share->writer;
    uint64_t state = share->number;
    for (uint32_t step = 1; step <= share->steps; step++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        size_t slot = (state >> 40) % THREAD_SLOTS;
        uintptr_t address = BASE - 4096 + (slot * THREADS + share->number) * 16;
        struct ls_block block = {address, 16, 16, step, 0, 0};
        if (share->stacks[slot]) {
            CHECK(ls_table_flag(&table, own, address + 9, LS_NONE, LS_BLOCK_IGNORED));
            CHECK(ls_table_remove(&table, own, address, &block, false));
            check_same(block, (struct ls_block){address, 16, 16, share->stacks[slot],
                                                LS_BLOCK_IGNORED, 0});
        } else {
            CHECK(ls_table_add(&table, own, block, false));
        }
        share->stacks[slot] = share->stacks[slot] ? 0 : step;
    }
    return NULL;
}

static void serves_several_threads(size_t steps)
{
    static struct share shares[THREADS];
    start_table(4);
    for (size_t i = 0; i < THREADS; i++) {
        shares[i] = (struct share){.number = i, .steps = steps};
        CHECK(!pthread_create(&shares[i].thread, NULL, churn, &shares[i]));
    }
    size_t expected = 0;
    for (size_t i = 0; i < THREADS; i++) {
        CHECK(!pthread_join(shares[i].thread, NULL));
        for (size_t slot = 0; slot < THREAD_SLOTS; slot++)
            expected += shares[i].stacks[slot] != 0;
    }
    CHECK_EQUAL(live_blocks(), expected);
    CHECK(!ls_table_verify(&table));
}

static void tells_what_is_broken(void)
{
    start_table(4);
    CHECK(ls_table_add(&table, &writer, (struct ls_block){BASE + 32, 24, 24, 1, 0, 0}, true));
    CHECK(!ls_table_remove(&table, &writer, BASE + 40, NULL, true));
    struct ls_cell *cell = ls_table_region(&table, BASE, false)->cells;
    cell->live ^= 1;
    CHECK_TEXT(ls_table_verify(&table), "a live block has no entry");
    cell->live ^= 1;
    *ls_cell_entry(cell->state, cell->live) += 100ULL << LS_ENTRY_SIZE;
    CHECK_TEXT(ls_table_verify(&table), "a block is larger than its room");
}

int main(void)
{
    for (uint64_t seed = 1; seed <= 16; seed++) {
        agrees_with_a_list(seed);
        holds_a_block_in_every_slot(seed);
    }
    forgets_records_under_a_large_block();
    serves_several_threads(THREAD_STEPS);
    tells_what_is_broken();
}
