// Every round's block has the same address, and comes through an argument.
#include "scenario.h"

static NOINLINE int check(const char *line, int number)
{
    return *line && number != 3;
}

static NOINLINE int read_lines(void)
{
    void *volatile line;
    for (int number = 0; number < 5; number++) {
        put(&line, 40);
        if (!check(line, number))
            return -1; // <- out of scope
        free(line);
    }
    return 0;
}

int main(void)
{
    read_lines();
    return finish();
}
