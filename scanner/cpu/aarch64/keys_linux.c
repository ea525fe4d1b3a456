/* Protection keys are the permission overlays of POR_EL0, which has four bits for each key. */
#include <sys/auxv.h>

#include "scanner/cpu/protection_keys.h"

#define HAS_OVERLAYS (1ULL << 63)
#define ALL_RIGHTS 0x77777777ULL

uint64_t ls_open_protection_keys(void)
{
    uint64_t before = 0;
    if (getauxval(AT_HWCAP2) & HAS_OVERLAYS)
        __asm__ volatile("mrs %0, S3_3_C10_C2_4" : "=r"(before));
    ls_restore_protection_keys(ALL_RIGHTS);
    return before;
}

void ls_restore_protection_keys(uint64_t before)
{
    if (getauxval(AT_HWCAP2) & HAS_OVERLAYS)
        __asm__ volatile("msr S3_3_C10_C2_4, %0\n\tisb" : : "r"(before) : "memory");
}
