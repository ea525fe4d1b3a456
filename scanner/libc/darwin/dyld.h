/* What only macOS adds to modules.h. */
#ifndef LS_LIBC_DARWIN_DYLD_H
#define LS_LIBC_DARWIN_DYLD_H

#include "scanner/base/common.h"

/* Lists the images, now and as they come and go. Until then there are no modules. `unloading` gets
 * the handle of each image before it is unmapped. Call it once. */
void ls_dyld_watch(void (*unloading)(const void *handle));

/* Whether some image could not be listed, so that its variables would not be scanned by section. */
bool ls_dyld_missed_an_image(void);

#endif
