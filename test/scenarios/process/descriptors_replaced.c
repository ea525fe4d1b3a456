// The program closes every descriptor above standard error and gives many of the numbers to a
// data file, then allocates in a signal handler. Nothing may read or write that file.
// expect: direct=45/1 indirect=0/0
// status: 0
// needs: hooks
#include "scenario.h"

enum { CLOSE_RANGE = 436 }; // glibc 2.28 has no name for it.

static int data;

static void on_signal(int sig)
{
    lose(45);
    USE(sig);
}

static void child(void)
{
    CHECK(dup2(data, 3) == 3);
    CHECK(syscall(CLOSE_RANGE, 4, ~0U, 0) == 0);
    for (int copies = 0; copies < 1000; copies++)
        if (dup(3) < 0)
            break;
    for (int fd = 4; fd < 20; fd++)
        close(fd + 100);
    CHECK(signal(SIGUSR1, on_signal) != SIG_ERR && raise(SIGUSR1) == 0);
}

int main(void)
{
    data = scratch_file(100);
    CHECK(status_of_child(child) == 23);
    CHECK(lseek(data, 0, SEEK_CUR) == 0 && lseek(data, 0, SEEK_END) == 100);
    return finish();
}
