// A thread of the program fills a buffer from the heap on demand, through userfaultfd. Pages that
// nobody has asked for are still missing at exit, when that thread is stopped.
// expect: direct=77/1 indirect=0/0
#include "pager.h"

static char *volatile buffer;

int main(void)
{
    buffer = aligned_alloc(4096, 32768);
    CHECK(madvise(buffer, 32768, MADV_DONTNEED) == 0);
    page_lazily(buffer, 32768, 0);
    CHECK(buffer[0] == 0);
    lose_marker();
    return finish();
}
