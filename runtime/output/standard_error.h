/* The standard error that the program started with, which is where reports belong. */
#ifndef LS_RUNTIME_OUTPUT_STANDARD_ERROR_H
#define LS_RUNTIME_OUTPUT_STANDARD_ERROR_H

#include "scanner/base/common.h"

void ls_standard_error_note(void);

/* A descriptor for it, or -1. With `for_good`, a spare one is no longer given up. */
int ls_standard_error(bool for_good);

/* Whether `fd` is still that file, and not another that took its number. */
bool ls_is_standard_error(int fd);

/* Call it before the program closes descriptor 2, or puts another file there. */
void ls_standard_error_is_going(bool replaced, uintptr_t exit_function);

/* The next program must not inherit a child, nor have its descriptors kept open by one. */
void ls_standard_error_before_exec(void);

void ls_standard_error_after_fork(void);

#endif
