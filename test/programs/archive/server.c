/* Keeps a block in each place that versions of glibc treat differently, and loses 77 bytes for each
 * line of its input. Built with THREADS it has a second thread; otherwise it needs no libpthread.
 */
#include "scenario.h"

static __thread void *volatile per_thread;

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    call_in(load(argv[1], RTLD_NOW), "plugin_run");
    put(&per_thread, 300);
#ifdef THREADS
    start(hold_and_park, NULL);
    await_ready(1);
#endif
    for (char byte; scrub(), say_ok(), read(0, &byte, 1) == 1;)
        lose_marker();
    return 0;
}
