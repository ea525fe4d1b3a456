// The holder is made and freed deep in one call, long after steps have been given up.
#include "scenario.h"

struct job {
    long id;
    void *volatile input;
};

static NOINLINE void run_job(void *input)
{
    for (int i = 0; i < 5000; i++)
        free(block(24));
    struct job *job = calloc(1, sizeof *job);
    job->input = input;
    free(job); // <- holder freed
    NO_TAIL();
}

int main(void)
{
    run_job(block(400));
    return finish();
}
