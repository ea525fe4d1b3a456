// The caller reads a field that no watchpoint covers, straight through the result's register.
#include "scenario.h"

struct message {
    char text[200];
    long length;
};
static struct message *volatile queued;

static NOINLINE struct message *pop(void)
{
    struct message *message = queued;
    queued = NULL;
    return message;
}

static NOINLINE long skip(void)
{
    return pop()->length; // <- out of scope
}

int main(void)
{
    put((void *volatile *)&queued, sizeof *queued);
    skip();
    return finish();
}
