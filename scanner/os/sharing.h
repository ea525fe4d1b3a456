/* Memory that unrelated processes share. */
#ifndef LS_OS_SHARING_H
#define LS_OS_SHARING_H

#include <stdatomic.h>

#include "scanner/base/common.h"

/* Each puts shared memory in the place of `size` bytes of our own at `start`: the beginning of a
 * file, or a System V segment. */
ls_error ls_share_file(void *start, size_t size, int fd);
ls_error ls_share_segment(void *start, size_t size, int id);

/* As ls_wait_while() and ls_wake_all(), between processes. */
void ls_shared_wait_while(_Atomic uint32_t *word, uint32_t value, int milliseconds);
void ls_shared_wake_all(_Atomic uint32_t *word);

#endif
