/* The runtime's side of `leakscan attach` and `detach`. docs/dev/outside.md has the method. */
#ifndef LS_RUNTIME_LIFE_LINUX_ATTACH_H
#define LS_RUNTIME_LIFE_LINUX_ATTACH_H

#include "scanner/base/common.h"

/* Whether `leakscan attach` loaded this runtime. */
bool ls_was_loaded_to_attach(void);

/* Takes the place of the program's own, which was not written with leakscan in mind. */
char *const *ls_attach_environment(void);

#endif
