/* System calls without the C library, whose wrappers set errno, act on cancellation and may be
 * interposed or hold a debugger's breakpoints. A failure returns the negated errno value. */
#ifndef LS_BASE_LINUX_SYSCALL_H
#define LS_BASE_LINUX_SYSCALL_H

#include "scanner/base/common.h"
#include "scanner/base/linux/recent_calls.h"

long ls_syscall6(long number, long a, long b, long c, long d, long e, long f);

#define LS_SYSCALL_PADDED(number, a, b, c, d, e, f, ...) \
    ls_syscall6(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define ls_syscall(...) LS_SYSCALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

LS_INLINE bool ls_syscall_failed(long result)
{
    return (unsigned long)result > -4096UL;
}

#endif
