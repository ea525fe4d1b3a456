// The last pointer is one into the middle of the block.
// event: overwritten in stop_parsing
#include "scenario.h"

static char *volatile text, *volatile cursor;

static NOINLINE void read_text(void)
{
    text = block(100);
}
static NOINLINE void skip_header(void)
{
    cursor = text + 40, text = NULL;
}
static NOINLINE void stop_parsing(void)
{
    cursor = NULL;
}

int main(void)
{
    read_text(), skip_header(), stop_parsing();
    return finish();
}
