/* Between the kernel's error numbers and ls_error. */
#ifndef LS_BASE_ERROR_H
#define LS_BASE_ERROR_H

#include "scanner/base/common.h"

/* The words for an errno value of either sign, or NULL for 0. */
ls_error ls_error_from(int number);

/* The errno value that gave `error`: 0 for NULL, and EIO for words that came from none. */
int ls_error_number(ls_error error);

#endif
