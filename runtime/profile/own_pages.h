/* leakscan's share of the process's resident size, which the timeline leaves out. */
#ifndef LS_RUNTIME_PROFILE_OWN_PAGES_H
#define LS_RUNTIME_PROFILE_OWN_PAGES_H

#include "scanner/base/common.h"

/* Of its mappings and of `variables`. An estimate where the system will not say. */
int64_t ls_own_resident_bytes(struct ls_range variables);

#endif
