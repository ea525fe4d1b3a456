/* What not every x86-64 processor has. */
#ifndef LS_CPU_X86_64_EXTENSIONS_H
#define LS_CPU_X86_64_EXTENSIONS_H

#include <stdbool.h>

enum ls_cpu_extension { LS_CPU_AVX2 = 1, LS_CPU_PROTECTION_KEYS = 2 };

bool ls_cpu_has(enum ls_cpu_extension extension);

#endif
