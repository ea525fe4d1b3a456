// An exit handler closes standard error and its number goes to a data file. The report belongs on
// the original, and nothing of it in the file.
// expect: direct=45/1 indirect=0/0
// status: 0
// needs: hooks
#include "scenario.h"

static int data;

static void reuse(void)
{
    CHECK(close(2) == 0 && dup(data) == 2);
}

static void child(void)
{
    lose(45);
    CHECK(atexit(reuse) == 0);
}

int main(void)
{
    data = scratch_file(0);
    CHECK(status_of_child(child) == 23);
    CHECK(lseek(data, 0, SEEK_END) == 0);
    return finish();
}
