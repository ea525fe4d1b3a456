/* What in a Mach-O file keeps dyld from inserting a library. It needs no Apple header, so that it
 * is tested everywhere. */
#ifndef LS_COMMAND_LAUNCH_DARWIN_OBSTACLE_H
#define LS_COMMAND_LAUNCH_DARWIN_OBSTACLE_H

#include "command/base/platform.h"

/* `cpu` is the runtime's, as `struct ls_image` names it. */
struct ls_obstacle ls_macho_obstacle(struct ls_bytes file, const char *cpu);

#endif
