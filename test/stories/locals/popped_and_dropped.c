// Taking it from the queue is a hand-over. The caller is to blame.
#include "scenario.h"

struct message {
    long length;
    char text[40];
};
static struct message *volatile queued;

static NOINLINE struct message *pop(void)
{
    struct message *message = queued;
    queued = NULL;
    return message;
}

static NOINLINE int deliver(void)
{
    struct message *message = pop();
    if (message->length > 40) // <- last used
        return -1;            // <- out of scope
    free(message);
    return 0;
}

int main(void)
{
    put((void *volatile *)&queued, sizeof *queued);
    deliver();
    return finish();
}
