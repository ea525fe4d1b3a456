/* What the scenarios need in assembly, for x86-64. `masked` holds complemented addresses, which
 * become pointers only in the place under test. A spinning routine sets *ready once they have. */
#ifndef SCENARIO_CPU_H
#define SCENARIO_CPU_H

enum { GENERAL_REGISTERS = 14, SAVED_REGISTERS = 5 };

/* The body of a DWARF common entry: the frame is at rsp + 8, the return address in column 16. */
#define COMMON_UNWIND_ENTRY           \
    {                                 \
        1, 0, 1, 0x78, 16, 0x0c, 7, 8 \
    }

/* Zeroes `depth` bytes of dead stack and every register a call may change. */
static NOINLINE void scrub_depth(size_t depth)
{
    __asm__ volatile("mov %%rsp, %%rdx\n\tsub %%rcx, %%rsp\n\tmov %%rsp, %%rdi\n\t"
                     "xor %%eax, %%eax\n\trep stosb\n\tmov %%rdx, %%rsp"
                     : "+c"(depth)
                     :
                     : "rax", "rdx", "rdi", "memory", "cc");
    __asm__ volatile(".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n\t"
                     "pxor %%xmm\\n, %%xmm\\n\n\t.endr"
                     :
                     :
                     : "memory");
    if (__builtin_cpu_supports("avx"))
        __asm__ volatile("vzeroall");
    if (__builtin_cpu_supports("avx512f"))
        __asm__ volatile(".irp n,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n\t"
                         "vpxord %%zmm\\n, %%zmm\\n, %%zmm\\n\n\t.endr"
                         :
                         :
                         : "memory");
    __asm__ volatile(".irp r,rax,rcx,rdx,rsi,rdi,r8,r9,r10,r11\n\txor %%\\r, %%\\r\n\t.endr"
                     :
                     :
                     : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "cc");
}

static NOINLINE void exit_with_saved_registers(const uintptr_t *masked)
{
    void (*quit)(int) = exit;
    __asm__ volatile(".irp r,rbx,r12,r13,r14,r15\n\t"
                     "mov (%%rsi), %%\\r\n\tnot %%\\r\n\tadd $8, %%rsi\n\t.endr\n\t"
                     "and $-16, %%rsp\n\txor %%edi, %%edi\n\tcall *%%rax"
                     :
                     : "a"(quit), "S"(masked), "r"(__builtin_frame_address(0))
                     : "rbx", "r12", "r13", "r14", "r15", "memory");
}

/* rbp carries `ready`, since every other register is taken. */
static NOINLINE void spin_with_general_registers(const uintptr_t *masked, void *ready)
{
    __asm__ volatile("mov %%rcx, %%rbp\n\t"
                     ".irp r,rbx,rcx,rdx,rsi,rdi,r8,r9,r10,r11,r12,r13,r14,r15,rax\n\t"
                     "add $8, %%rax\n\tmov -8(%%rax), %%\\r\n\tnot %%\\r\n\t.endr\n\t"
                     "lock incl (%%rbp)\n"
                     "1:\tpause\n\tjmp 1b"
                     :
                     : "a"(masked), "c"(ready)
                     : "memory");
}

static NOINLINE void spin_with_red_zone(uintptr_t first, uintptr_t last, void *ready)
{
    __asm__ volatile("mov %1, -8(%%rsp)\n\tnotq -8(%%rsp)\n\t"
                     "mov %2, -128(%%rsp)\n\tnotq -128(%%rsp)\n\t"
                     "lock incl (%0)\n"
                     "1:\tpause\n\tjmp 1b"
                     :
                     : "r"(ready), "r"(first), "r"(last)
                     : "memory");
}

static inline int vector_lanes(void)
{
    return __builtin_cpu_supports("avx") ? 4 : 2;
}

/* Both halves of an SSE register and, with AVX, the upper half of a wide one. */
static NOINLINE void spin_with_vector_registers(const uintptr_t *masked, void *ready)
{
    __asm__ volatile("pcmpeqd %%xmm0, %%xmm0\n\t"
                     "movdqu (%1), %%xmm9\n\tpxor %%xmm0, %%xmm9\n\t"
                     "cmp $2, %2\n\tje 1f\n\t"
                     "vpxor 16(%1), %%xmm0, %%xmm1\n\t"
                     "vinsertf128 $1, %%xmm1, %%ymm0, %%ymm12\n\t"
                     "vpxor %%xmm1, %%xmm1, %%xmm1\n"
                     "1:\tlock incl (%0)\n"
                     "2:\tpause\n\tjmp 2b"
                     :
                     : "r"(ready), "r"(masked), "r"(vector_lanes())
                     : "memory");
}

#endif
