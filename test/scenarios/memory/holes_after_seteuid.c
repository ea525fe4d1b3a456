// The process acts as a user who could not write its sparse shared memory, so mincore calls all of
// that resident. Its real user still could. A check must not fill the holes.
// expect: direct=0/0 indirect=0/0
// needs: api hooks
#include "scenario.h"
#include <leakscan.h>
#include <sys/stat.h>

enum { SIZE = 16 << 20 };

int main(void)
{
    char name[] = "/dev/shm/scenario-XXXXXX";
    skip_unless(getuid() == 0);
    int fd = mkstemp(name);
    skip_unless(fd >= 0);
    CHECK(ftruncate(fd, SIZE) == 0);
    CHECK(mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) != MAP_FAILED);
    CHECK(seteuid(65534) == 0);
    long leaks = leakscan_check_now();
    struct stat status;
    CHECK(seteuid(0) == 0 && unlink(name) == 0 && fstat(fd, &status) == 0);
    CHECK(leaks == 0 && status.st_blocks == 0);
    return finish();
}
