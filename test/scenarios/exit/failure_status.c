// A program that fails by itself keeps its status, and its leak is still reported.
// expect: direct=77/1 indirect=0/0
// status: 7
#include "scenario.h"

int main(void)
{
    lose_marker();
    return finish() + 7;
}
