/* On Linux a thread's own register can forbid it to read pages that are mapped readable. */
#ifndef LS_CPU_PROTECTION_KEYS_H
#define LS_CPU_PROTECTION_KEYS_H

#include <stdint.h>

/* Lets the calling thread, and those that it starts, read memory whatever its key. */
uint64_t ls_open_protection_keys(void);
void ls_restore_protection_keys(uint64_t before);

#endif
