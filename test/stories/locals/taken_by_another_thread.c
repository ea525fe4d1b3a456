// One thread clears the variable while another has the only copy left.
#include "scenario.h"

static char *volatile mailbox;

static NOINLINE int consume(void)
{
    char *volatile letter = mailbox;
    announce();
    await_ready(2);
    if (*letter)
        return -1; // <- out of scope
    free(letter);
    return 0;
}

static void *work(void *unused)
{
    return consume(), unused;
}

int main(void)
{
    put((void *volatile *)&mailbox, 70);
    pthread_t thread = start(work, NULL);
    await_ready(1);
    mailbox = NULL;
    announce();
    pthread_join(thread, NULL);
    return finish();
}
