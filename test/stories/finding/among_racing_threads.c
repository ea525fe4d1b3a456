// Four threads allocate from one stack in an order that no two runs share. One of them loses one
// block.
// event: overwritten in skip_frame
#include "scenario.h"

static void *volatile frames[4];

static NOINLINE void skip_frame(long worker)
{
    frames[worker] = NULL;
}

static void *decode(void *arg)
{
    long worker = (long)arg;
    for (int i = 0; i < 200000; i++) {
        put(&frames[worker], 40);
        if (worker == 2 && i == 100000)
            skip_frame(worker);
        else
            free(frames[worker]), frames[worker] = NULL;
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[4];
    for (long worker = 0; worker < 4; worker++)
        threads[worker] = start(decode, (void *)worker);
    for (int worker = 0; worker < 4; worker++)
        pthread_join(threads[worker], NULL);
    return finish();
}
