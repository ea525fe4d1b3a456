#include "scanner/cpu/x86_64/extensions.h"

#include <cpuid.h>
#include <stdatomic.h>

#include "scanner/cpu/protection_keys.h"

enum { ASKED = 1 << 30, SSE_AND_AVX_STATE = 6 };

static unsigned ask_processor(void)
{
    unsigned a = 0, b = 0, c = 0, d = 0;
    __cpuid(1, a, b, c, d);
    if (!(c & bit_OSXSAVE) || !(c & bit_AVX))
        return ASKED;
    unsigned saved_state;
    __asm__("xgetbv" : "=a"(saved_state), "=d"(d) : "c"(0));
    __cpuid_count(7, 0, a, b, c, d);
    bool avx2 = (saved_state & SSE_AND_AVX_STATE) == SSE_AND_AVX_STATE && (b & bit_AVX2);
    return ASKED | (avx2 ? LS_CPU_AVX2 : 0) | (c & bit_OSPKE ? LS_CPU_PROTECTION_KEYS : 0);
}

bool ls_cpu_has(enum ls_cpu_extension extension)
{
    /* Remembered, because a virtual machine traps every cpuid. */
    static atomic_uint extensions;
    if (!extensions)
        extensions = ask_processor();
    return extensions & extension;
}

/* A set bit of the register takes a right away. */
uint64_t ls_open_protection_keys(void)
{
    uint32_t before = 0;
    if (ls_cpu_has(LS_CPU_PROTECTION_KEYS))
        __asm__ volatile("rdpkru" : "=a"(before) : "c"(0) : "rdx");
    ls_restore_protection_keys(0);
    return before;
}

void ls_restore_protection_keys(uint64_t before)
{
    if (ls_cpu_has(LS_CPU_PROTECTION_KEYS))
        __asm__ volatile("wrpkru" : : "a"((uint32_t)before), "c"(0), "d"(0) : "memory");
}
