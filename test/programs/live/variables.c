/* Variables of the usual shapes, for stripping. It saves a snapshot to argv[1]; argv[2] is how many
 * slots of the table to fill. */
#include <leakscan.h>
#include <pthread.h>
#include <stdlib.h>

enum { SLOTS = 100000 };

struct node {
    struct node *next;
};

static struct {
    struct node *volatile index, *volatile first;
} map;
static struct node *volatile head, *volatile tail, *volatile left, *volatile right;
static void *volatile table[SLOTS];
static __thread void *volatile per_thread;

/* A thread that has ended leaves no stray copies of the addresses. */
static void *fill(void *slots)
{
    for (long slot = strtol(slots, NULL, 10); slot > 0; slot--)
        table[slot % SLOTS] = malloc(8);
    for (volatile int i = 0; i < 100; i++) {
        struct node *node = calloc(1, 30);
        *(tail ? &tail->next : &head) = node;
        tail = node;
    }
    map.index = calloc(1, 600);
    map.index->next = map.first = calloc(1, 66);
    left = calloc(1, 101);
    right = calloc(1, 102);
    left->next = right->next = calloc(1, 5000);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    per_thread = malloc(202);
    return argc != 3 || pthread_create(&thread, NULL, fill, argv[2]) ||
           pthread_join(thread, NULL) || leakscan_save(argv[1]);
}
