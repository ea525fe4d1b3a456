// Streams stay open with buffers owned by the C library and by the program. The
// word on standard output is still buffered when main returns and must come out.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static NOINLINE void open_streams(void)
{
    FILE *plain = fopen("/dev/null", "w"), *custom = fopen("/dev/null", "w");
    CHECK(plain && custom);
    CHECK(setvbuf(custom, block(1000), _IOFBF, 1000) == 0);
    CHECK(fputs("pending", plain) >= 0 && fputs("pending", custom) >= 0);
}

int main(void)
{
    open_streams();
    CHECK(printf("ok\n") == 3);
    lose_marker();
    scrub();
    return 0;
}
