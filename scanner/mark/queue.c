#include "scanner/mark/queue.h"

#include <string.h>

enum { WORTH_SORTING = 512, BINS = 512, BIN_SIZE = LS_REGION_SIZE / BINS };

void ls_queue_open(struct ls_queue *queue, size_t regions, struct ls_batch *_Atomic *full,
                   struct ls_arena *arena)
{
    queue->full = full;
    queue->by_region = LS_NEW(arena, struct ls_queue_end, regions);
    queue->busy_regions = LS_NEW(arena, uint64_t, regions / 64 + 1);
}

bool ls_queue_extend(struct ls_queue *queue, struct ls_batches *batches, uint32_t region)
{
    struct ls_batch *batch = batches->spare;
    if (batch)
        batches->spare = batch->next;
    else if (!(batch = LS_NEW(&batches->arena, struct ls_batch, 1)))
        return false;
    struct ls_batch *filled = queue->by_region[region].batch;
    batch->next = queue->full ? NULL : filled;
    if (queue->full && filled) {
        filled->next = queue->full[region];
        while (!atomic_compare_exchange_weak(&queue->full[region], &filled->next, filled))
            continue;
    }
    batch->count = LS_BATCH_ITEMS;
    queue->by_region[region] = (struct ls_queue_end){batch, LS_BATCH_ITEMS};
    queue->busy_regions[region / 64] |= 1ULL << region % 64;
    return true;
}

void ls_queue_take(struct ls_queue *queue, uint32_t region, struct ls_batch **list)
{
    struct ls_queue_end *end = &queue->by_region[region];
    if (!end->batch)
        return;
    struct ls_batch *last = end->batch;
    while (*list && last->next)
        last = last->next;
    if (*list)
        last->next = *list;
    end->batch->count -= end->room;
    *list = end->batch;
    *end = (struct ls_queue_end){0};
}

size_t ls_batches_sort(struct ls_batches *batches, struct ls_batch **list, struct ls_queued *sorted)
{
    size_t total = 0;
    struct ls_batch *end = *list;
    for (; end && total + end->count <= LS_SORTED_ITEMS; end = end->next)
        total += end->count;

    uint32_t starts[BINS + 1];
    if (total >= WORTH_SORTING) {
        memset(starts, 0, sizeof starts);
        for (const struct ls_batch *batch = *list; batch != end; batch = batch->next) {
            for (size_t at = 0; at < sizeof *batch; at += LS_CACHE_LINE)
                __builtin_prefetch((const void *)((uintptr_t)batch->next + at));
            for (size_t i = 0; i < batch->count; i++)
                starts[batch->items[i].offset / BIN_SIZE + 1]++;
        }
        for (size_t bin = 1; bin < BINS; bin++)
            starts[bin] += starts[bin - 1];
    }
    for (size_t copied = 0; *list != end;) {
        struct ls_batch *batch = *list;
        for (size_t i = 0; i < batch->count; i++) {
            struct ls_queued item = batch->items[i];
            sorted[total >= WORTH_SORTING ? starts[item.offset / BIN_SIZE]++ : copied++] = item;
        }
        *list = batch->next;
        batch->next = batches->spare;
        batches->spare = batch;
    }
    return total;
}
