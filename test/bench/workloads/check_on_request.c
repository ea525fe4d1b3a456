// A library to preload: its thread makes a check whenever something opens the pipe `requests`, by
// the call that leakscan and LeakSanitizer share.
#include "workload.h"
#include <fcntl.h>
#include <unistd.h>

static void *serve(void *check)
{
    for (int pipe; (pipe = open("requests", O_WRONLY)) >= 0; sleep(1)) {
        ((int (*)(void))check)();
        close(pipe);
    }
    return NULL;
}

__attribute__((constructor)) static void start(void)
{
    pthread_t thread;
    void *check = dlsym(RTLD_DEFAULT, "__lsan_do_recoverable_leak_check");
    require(check && pthread_create(&thread, NULL, serve, check) == 0, "no checker");
}
