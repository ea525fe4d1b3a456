/* The AArch64 form of ../x86_64/cpu.h, which describes the routines. */
#ifndef SCENARIO_CPU_H
#define SCENARIO_CPU_H

/* x0 to x28, and x19 to x28. */
enum { GENERAL_REGISTERS = 29, SAVED_REGISTERS = 10 };

/* The frame is at sp, the return address in x30. */
#define COMMON_UNWIND_ENTRY            \
    {                                  \
        1, 0, 4, 0x78, 30, 0x0c, 31, 0 \
    }

/* The lower halves of v8 to v15 belong to the caller. */
static NOINLINE void scrub_depth(size_t depth)
{
    __asm__ volatile("mov x9, sp\n\tsub sp, sp, %0\n\tmov x10, sp\n"
                     "1:\tstp xzr, xzr, [x10], #16\n\tcmp x10, x9\n\tb.lo 1b\n\tmov sp, x9"
                     :
                     : "r"(depth)
                     : "x9", "x10", "memory", "cc");
    __asm__ volatile(".irp n,0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n\t"
                     "movi v\\n\\().2d, #0\n\t.endr\n\t"
                     ".irp n,8,9,10,11,12,13,14,15\n\tmov v\\n\\().d[1], xzr\n\t.endr\n\t"
                     ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18\n\t"
                     "mov x\\n, xzr\n\t.endr"
                     :
                     :
                     : "memory");
}

static NOINLINE void exit_with_saved_registers(const uintptr_t *masked)
{
    void (*quit)(int) = exit;
    __asm__ volatile(".irp n,19,20,21,22,23,24,25,26,27,28\n\t"
                     "ldr x\\n, [%0], #8\n\tmvn x\\n, x\\n\n\t.endr\n\t"
                     "mov x0, xzr\n\tblr %1"
                     : "+&r"(masked)
                     : "r"(quit)
                     : "x0", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28",
                       "x30", "memory");
}

/* x29 carries `ready`; x30 walks `masked` and then holds the flag's value. */
static NOINLINE void spin_with_general_registers(const uintptr_t *masked, void *ready)
{
    __asm__ volatile("mov x30, %0\n\tmov x29, %1\n\t"
                     ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,"
                     "25,26,27,28\n\tldr x\\n, [x30], #8\n\tmvn x\\n, x\\n\n\t.endr\n\t"
                     "mov w30, #1\n\tstlr w30, [x29]\n"
                     "1:\tyield\n\tb 1b"
                     :
                     : "r"(masked), "r"(ready)
                     : "x30", "memory");
}

/* Linux gives AArch64 no red zone, so the 128 bytes are claimed first. */
static NOINLINE void spin_with_red_zone(uintptr_t first, uintptr_t last, void *ready)
{
    __asm__ volatile("sub sp, sp, #128\n\t"
                     "mvn x9, %1\n\tstr x9, [sp, #120]\n\tmvn x9, %2\n\tstr x9, [sp]\n\t"
                     "mov x9, #1\n\tstlr w9, [%0]\n"
                     "1:\tyield\n\tb 1b"
                     :
                     : "r"(ready), "r"(first), "r"(last)
                     : "x9", "memory");
}

static inline int vector_lanes(void)
{
    return 4;
}

static NOINLINE void spin_with_vector_registers(const uintptr_t *masked, void *ready)
{
    __asm__ volatile("ldp q9, q31, [%1]\n\tmvn v9.16b, v9.16b\n\tmvn v31.16b, v31.16b\n\t"
                     "mov w9, #1\n\tstlr w9, [%0]\n"
                     "1:\tyield\n\tb 1b"
                     :
                     : "r"(ready), "r"(masked)
                     : "x9", "memory");
}

#endif
