// Another thread is blocked reading a stream, and so holds its lock, while output is still
// buffered at exit.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static void *reader(void *stream)
{
    flockfile(stream);
    announce();
    CHECK(fgetc(stream) != EOF);
    return NULL;
}

int main(void)
{
    skip_unless(exit_passes_locked_streams());
    int ends[2];
    CHECK(pipe(ends) == 0);
    start(reader, fdopen(ends[0], "r"));
    await_ready(1);
    CHECK(printf("ok\n") == 3);
    lose_marker();
    scrub();
    return 0;
}
