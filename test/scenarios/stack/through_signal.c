// The leak is made in the handler of a signal that the program raises itself.
// expect: direct=45/1 indirect=0/0
// frames: on_signal provoke main
#include "scenario.h"

static void on_signal(int sig)
{
    lose(45);
    USE(sig);
}

static NOINLINE void provoke(void)
{
    CHECK(raise(SIGUSR2) == 0);
}

int main(void)
{
    CHECK(signal(SIGUSR2, on_signal) != SIG_ERR);
    provoke();
    return finish();
}
