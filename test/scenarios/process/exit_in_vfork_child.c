// A child of vfork calls exit, and so uses up the exit handlers that it shares with its parent.
// expect: direct=77/1 indirect=0/0
// needs: hooks
#include "scenario.h"

int main(void)
{
    int status;
    pid_t child = vfork();
    if (child == 0) {
        execl("./absent", "absent", NULL);
        exit(127);
    }
    CHECK(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 127);
    lose_marker();
    return finish();
}
