// The program has used up its soft limit of descriptors when it exits, so no file can
// be opened without first making room.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"
#include <sys/resource.h>

int main(void)
{
    struct rlimit limit;
    start(hold_and_park, NULL);
    await_ready(1);
    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    limit.rlim_cur = 64;
    CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    while (open("/dev/null", O_RDONLY) >= 0)
        continue;
    CHECK(errno == EMFILE);
    lose_marker();
    return finish();
}
