// The pointer moves through three holders. Only the loss of the last one is to blame.
// event: holder freed in end_request
#include "scenario.h"

struct request {
    long id, flags;
    void *volatile body;
};
static void *volatile incoming, *volatile pending;
static struct request *volatile current;

static NOINLINE void receive(void)
{
    put(&incoming, 500);
    NO_TAIL();
}
static NOINLINE void accept_body(void)
{
    pending = incoming, incoming = NULL;
}
static NOINLINE void begin_request(void)
{
    current = calloc(1, sizeof *current), current->body = pending, pending = NULL;
}
static NOINLINE void end_request(void)
{
    free(current), current = NULL;
}

int main(void)
{
    receive(), accept_body(), begin_request(), end_request();
    return finish();
}
