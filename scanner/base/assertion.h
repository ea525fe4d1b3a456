/* What only a bug of leakscan's can break. A debug build looks, and others pay nothing. */
#ifndef LS_BASE_ASSERTION_H
#define LS_BASE_ASSERTION_H

#include "scanner/base/common.h"

#ifndef LS_ASSERTIONS
#define LS_ASSERTIONS 0
#endif

/* Ends the process with one plain line, unless `broken` is NULL. */
void ls_stop_if_broken(ls_error broken, const char *file, int line);

/* For a function that checks a structure's invariants, and names the one that is broken. */
#define LS_VERIFY(call) (LS_ASSERTIONS ? ls_stop_if_broken(call, __FILE__, __LINE__) : (void)0)

#define LS_ASSERT(condition) LS_VERIFY((condition) ? NULL : #condition)

#endif
