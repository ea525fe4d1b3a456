// Exit handlers free disguised blocks: the program's, one that a handler registers during exit,
// and one from a library that was initialised before the program. The check comes after all.
// expect: direct=45/1 indirect=0/0
#include "scenario.h"

void library_touch(void);

static void release(int status, void *masked)
{
    CHECK(status == 0);
    free((void *)~(uintptr_t)masked);
}

static void register_late(void)
{
    CHECK(on_exit(release, (void *)disguised(400)) == 0);
}

int main(void)
{
    library_touch();
    CHECK(on_exit(release, (void *)disguised(200)) == 0 && atexit(register_late) == 0);
    return finish();
}
