// The program never calls the allocator.
// expect: direct=0/0 indirect=0/0
#include "scenario.h"

int main(void)
{
    return finish();
}
