/* What the dynamic loader of this process says of itself. It runs ifunc resolvers while it is
 * still relocating modules, so these work even before leakscan's own turn has come. */
#ifndef LS_LIBC_GLIBC_LOADER_STATE_H
#define LS_LIBC_GLIBC_LOADER_STATE_H

#include <link.h>

#include "scanner/base/common.h"

/* dlopen calls calloc for elements of this size, a module's versions, when it has mapped all of the
 * new modules and has bound none. The loader has no other use for that size. */
enum { LS_LOADERS_VERSION_SIZE = 24 };

/* The loader's own record, and not the stale copy that a program has if it names _r_debug. */
const struct r_debug *ls_loader_state(void);

/* Until then, no pointer that is initialised statically is right, and no import is bound. */
bool ls_is_relocated(void);

/* Whether the loader has yet to finish with the modules that it is adding. */
bool ls_loader_is_busy(void);

/* Whether it chains the records of dlmopen's namespaces to the first, as from glibc 2.35 on. */
bool ls_loader_lists_namespaces(void);
const struct r_debug *ls_next_namespace(const struct r_debug *space); /* Or NULL. */

#endif
