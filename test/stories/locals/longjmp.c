// An error handler jumps over the function that would free.
// event: out of scope in decode
#include "scenario.h"

#include <setjmp.h>

static jmp_buf on_error;

static NOINLINE void fail(void)
{
    longjmp(on_error, 1); // <- out of scope
}

static NOINLINE void read_row(int row)
{
    if (row == 2)
        fail();
}

static NOINLINE void decode(void)
{
    void *rows = block(256);
    for (int row = 0; row < 4; row++)
        read_row(row);
    free(rows);
}

int main(void)
{
    if (!setjmp(on_error))
        decode();
    return finish();
}
