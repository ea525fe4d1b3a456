/* macOS has no stable system calls, so libSystem is called, with errno put back afterwards. The
 * build chooses the variants that are no cancellation points. */
#ifndef LS_BASE_DARWIN_CALL_H
#define LS_BASE_DARWIN_CALL_H

#include <errno.h>

/* The result of a call that fails with -1, or the negated errno value. */
#define LS_CALL(call)                                     \
    ({                                                    \
        int ls_saved = errno;                             \
        long ls_result = (long)(call);                    \
        ls_result = ls_result == -1 ? -errno : ls_result; \
        errno = ls_saved;                                 \
        ls_result;                                        \
    })

/* The same, again and again while it is interrupted. */
#define LS_PERSIST(call)                            \
    ({                                              \
        long ls_last;                               \
        while ((ls_last = LS_CALL(call)) == -EINTR) \
            continue;                               \
        ls_last;                                    \
    })

#endif
