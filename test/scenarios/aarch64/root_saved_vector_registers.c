// At exit, the only pointers to two blocks are in d8 and d15, which calls preserve.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

int main(void)
{
    uintptr_t masked[2];
    disguise_each(masked, 2);
    lose_marker();
    (void)finish();
    __asm__ volatile("ldp d8, d15, [%0]\n\tmvn v8.8b, v8.8b\n\tmvn v15.8b, v15.8b\n\t"
                     "mov x0, xzr\n\tbl exit"
                     :
                     : "r"(masked)
                     : "x0", "x30", "v8", "v15", "memory");
}
