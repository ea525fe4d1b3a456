// Coroutines allocate twice from one place. Their unwind tables lead off their stack, into a
// neighbour that is unmapped in between.
// expect: direct=77/1 indirect=0/0
// needs: own-unwinder
#include "scenario.h"
#include <ucontext.h>

/* The first switch's tables describe the old stack, and the second's find it by frame pointer. */
void switch_blindly(void (*body)(void), char *top);
void switch_with_frame(void (*body)(void), char *top);
__asm__(".pushsection .text\n"
        ".globl switch_blindly, switch_with_frame\n"
        "switch_blindly:\n.cfi_startproc\n"
        "push %rbx\n.cfi_def_cfa_offset 16\n"
        "mov %rsp, %rbx\nmov %rsi, %rsp\ncall *%rdi\nmov %rbx, %rsp\npop %rbx\nret\n"
        ".cfi_endproc\n"
        "switch_with_frame:\n.cfi_startproc\n"
        "push %rbp\nmov %rsp, %rbp\n.cfi_def_cfa %rbp, 16\n.cfi_offset %rbp, -16\n"
        "mov %rsi, %rsp\ncall *%rdi\nleave\nret\n"
        ".cfi_endproc\n.popsection");

static char *neighbour;
static ucontext_t scheduler, creator;

static NOINLINE void outlive_neighbour(void)
{
    for (size_t i = 0; i < opaque(2); i++) {
        free(block(100));
        CHECK(munmap(neighbour, PAGES) == 0);
    }
}

static NOINLINE void outlive_creator(void)
{
    outlive_neighbour();
    setcontext(&scheduler);
}

static NOINLINE void create(void)
{
    switch_with_frame(outlive_creator, neighbour - 64);
    NO_TAIL();
}

int main(void)
{
    neighbour = (char *)map_pages(2 * PAGES) + PAGES;
    switch_blindly(outlive_neighbour, neighbour);

    neighbour = (char *)map_pages(2 * PAGES) + PAGES;
    CHECK(getcontext(&creator) == 0);
    creator.uc_stack = (stack_t){.ss_sp = neighbour, .ss_size = PAGES};
    makecontext(&creator, create, 0);
    CHECK(swapcontext(&scheduler, &creator) == 0);
    lose_marker();
    return finish();
}
