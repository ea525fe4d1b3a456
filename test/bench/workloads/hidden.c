// Loses 1,000 blocks in a heap whose recycled memory is full of old pointers, and prints how many a
// check finds. Of its last blocks, the program writes no more than WRITTEN bytes.
// usage: hidden LARGEST_SIZE WRITTEN
#include "workload.h"

enum { SLOTS = 50000, LOST = 1000, WORD = sizeof(void *) };

static void **slots[SLOTS];
static uint64_t state = 1;

static NOINLINE void replace(size_t slot, size_t size, size_t written, int links)
{
    free(slots[slot]);
    void **block = slots[slot] = malloc(size);
    for (size_t word = 0; word < (size < written ? size : written) / WORD; word++)
        block[word] = links && word % 4 == 0 ? slots[next_random(&state) % SLOTS] : NULL;
    USE(block);
}

static NOINLINE void churn(size_t largest, size_t written)
{
    for (size_t turn = 0; turn < 10UL * SLOTS; turn++)
        replace(next_random(&state) % SLOTS, WORD + next_random(&state) % largest, SIZE_MAX, 1);
    /* Afterwards, no word that the program has written into a live block is a pointer. */
    for (size_t slot = 0; slot < SLOTS; slot++)
        replace(slot, WORD + next_random(&state) % largest, written, 0);
    for (size_t slot = 0; slot < SLOTS; slot += SLOTS / LOST)
        slots[slot] = NULL;
}

int main(int argc, char **argv)
{
    require(argc == 3, "usage: hidden LARGEST_SIZE WRITTEN");
    long (*check)(void) = (long (*)(void))dlsym(RTLD_DEFAULT, "leakscan_check_now");
    require(check != NULL, "leakscan is not loaded");
    churn(strtoul(argv[1], NULL, 10), strtoul(argv[2], NULL, 10));
    printf("found=%ld\n", check());
}
