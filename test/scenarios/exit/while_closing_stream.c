// A thread closes a stream between the flush at exit and the check. The flush has told the stream
// not to free its buffer, which is no leak of the program's.
// expect: direct=77/1 indirect=0/0
// flags: -rdynamic
#include "scenario.h"

static FILE *stream;

static void *close_stream(void *arg)
{
    CHECK(fclose(stream) == 0);
    stream = NULL;
    return arg;
}

/* Only this runs at that moment for sure. */
int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void)
{
    run_thread(close_stream, NULL);
    return 0;
}

static NOINLINE void open_stream(void)
{
    stream = fopen("/dev/null", "w");
    CHECK(stream && fputs("pending", stream) >= 0);
}

int main(void)
{
    lose_marker();
    open_stream();
    return finish();
}
