// Blocks are lost below a frame of generated code, by two callers in turn. Such stacks are
// remembered like any other, and must still be told apart.
// expect: direct=2000/100 indirect=0/0
// flags: -fno-omit-frame-pointer
// frames: lose below first_caller
// frames: lose below second_caller
// needs: own-unwinder
#include "scenario.h"

static void (*generated)(void (*)(void));

static NOINLINE void below(void)
{
    lose(20);
    NO_TAIL();
}

static NOINLINE void first_caller(void)
{
    generated(below);
    NO_TAIL();
}

static NOINLINE void second_caller(void)
{
    generated(below);
    NO_TAIL();
}

int main(void)
{
    /* push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret */
    static const char code[] = "\x55\x48\x89\xe5\xff\xd7\x5d\xc3";
    void *page = memcpy(map_pages(4096), code, sizeof code);
    CHECK(mprotect(page, 4096, PROT_READ | PROT_EXEC) == 0);
    generated = (void (*)(void (*)(void)))page;
    for (size_t turn = 0; turn < opaque(50); turn++) {
        first_caller();
        second_caller();
    }
    return finish();
}
