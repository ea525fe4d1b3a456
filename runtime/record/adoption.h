/* For allocators that make or free several blocks in one call, or did before the runtime began.
 * Both belong between ls_enter() and ls_leave() of a call whose thread is not NULL. */
#ifndef LS_RUNTIME_RECORD_ADOPTION_H
#define LS_RUNTIME_RECORD_ADOPTION_H

#include "runtime/record/record.h"

/* Records a block. One that is `in_use` keeps its contents, and is never a leak. */
void ls_adopt_block(struct ls_call call, struct ls_hook_frame frame, void *block, size_t size,
                    bool in_use);

/* Forgets a block, if it is known, that the caller is about to free. */
void ls_drop_block(struct ls_call call, struct ls_hook_frame frame, void *block);

#endif
