/* The map of ranges against an array that has each address's stack. */
#include "runtime/resources/range_map.h"
#include "test/unit/unit.h"

enum { ADDRESSES = 2000 };

static void compare(struct ls_range_map *map, const uint32_t model[ADDRESSES])
{
    size_t listed = 0, expected = 0;
    uintptr_t reached = 0;
    LS_FOR_EACH_NODE (node, map) {
        CHECK(reached <= node->record.range.start &&
              node->record.range.start < node->record.range.end);
        reached = node->record.range.end;
        listed += reached - node->record.range.start;
    }
    for (uintptr_t address = 0; address < ADDRESSES; address++) {
        const struct ls_range_record *record = ls_range_map_find(map, address);
        CHECK_EQUAL(record ? record->stack : 0, model[address]);
        expected += record != NULL;
    }
    CHECK_EQUAL(listed, expected);
}

static void agrees_with_an_array(uint64_t seed)
{
    seed_random(seed);
    struct ls_range_map map = {0};
    uint32_t model[ADDRESSES] = {0};
    for (uint32_t step = 1; step <= 600; step++) {
        uintptr_t start = random_below(ADDRESSES);
        struct ls_range range = {start,
                                 ls_min(start + random_below(step % 50 ? 8 : 500), ADDRESSES)};
        uint32_t stack = random_below(3) ? step : 0;
        if (stack)
            ls_range_map_put(&map, (struct ls_range_record){.range = range, .stack = stack});
        else
            ls_range_map_erase(&map, range);
        for (uintptr_t address = range.start; address < range.end; address++)
            model[address] = stack;
        if (step % 20 == 0)
            compare(&map, model);
    }
}

static void only_a_hole_splits(void)
{
    struct ls_range_map map = {0};
    ls_range_map_put(&map, (struct ls_range_record){.range = {100, 200}});
    ls_range_map_erase(&map, (struct ls_range){90, 110});
    ls_range_map_erase(&map, (struct ls_range){190, 200});
    CHECK(!ls_range_map_find(&map, 150)->is_split);
    ls_range_map_erase(&map, (struct ls_range){150, 160});
    CHECK(ls_range_map_find(&map, 149)->is_split && ls_range_map_find(&map, 160)->is_split);
}

int main(void)
{
    for (uint64_t seed = 0; seed < 10; seed++)
        agrees_with_an_array(seed);
    only_a_hole_splits();
}
