#include "scanner/base/sort.h"

#include <string.h>

struct heap {
    char *items;
    size_t size;
    ls_compare_fn *compare;
    const void *context;
};

static bool precedes(const struct heap *heap, size_t a, size_t b)
{
    return heap->compare(heap->items + a * heap->size, heap->items + b * heap->size,
                         heap->context) < 0;
}

static void swap(const struct heap *heap, size_t a, size_t b)
{
    char *left = heap->items + a * heap->size;
    char *right = heap->items + b * heap->size;
    size_t at = 0;
    for (uint32_t word; at + sizeof word <= heap->size; at += sizeof word) {
        memcpy(&word, left + at, sizeof word);
        memcpy(left + at, right + at, sizeof word);
        memcpy(right + at, &word, sizeof word);
    }
    for (; at < heap->size; at++) {
        char byte = left[at];
        left[at] = right[at];
        right[at] = byte;
    }
}

static void sift_down(const struct heap *heap, size_t parent, size_t count)
{
    for (size_t child = 2 * parent + 1; child < count; parent = child, child = 2 * parent + 1) {
        if (child + 1 < count && precedes(heap, child, child + 1))
            child++;
        if (!precedes(heap, parent, child))
            return;
        swap(heap, parent, child);
    }
}

void ls_sort(void *items, size_t count, size_t size, ls_compare_fn *compare, const void *context)
{
    struct heap heap = {items, size, compare, context};
    size_t ordered = 1;
    while (ordered < count && !precedes(&heap, ordered, ordered - 1))
        ordered++;
    if (ordered >= count)
        return;
    for (size_t parent = count / 2; parent-- > 0;)
        sift_down(&heap, parent, count);
    while (--count > 0) {
        swap(&heap, 0, count);
        sift_down(&heap, 0, count);
    }
}

int ls_compare_first_word(const void *left, const void *right, const void *context)
{
    (void)context;
    return ls_order(*(const uintptr_t *)left, *(const uintptr_t *)right);
}

size_t ls_count_up_to(const void *items, size_t count, size_t size, uintptr_t word)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (*(const uintptr_t *)((const char *)items + middle * size) <= word)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}
