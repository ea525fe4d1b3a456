/* What profile=1 records. docs/heap-profile.md defines the figures. */
#ifndef LS_RUNTIME_PROFILE_PROFILE_H
#define LS_RUNTIME_PROFILE_PROFILE_H

#include "runtime/stacks/translator.h"
#include "runtime/threads/thread.h"

void ls_profile_start(void);

/* The thread's phase must be LS_IN_RECORDS. */
void ls_profile_allocated(struct ls_thread *thread, const struct ls_block *block);
void ls_profile_freed(struct ls_thread *thread, const struct ls_block *block,
                      uint32_t freeing_stack);

void ls_profile_after_fork(void);

/* Adds the profile to a report. Other threads must be stopped. */
void ls_profile_describe(struct ls_translator *translator);

#endif
