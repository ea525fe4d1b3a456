/* qemu-user runs inside the process that it emulates, and shows through in /proc. */
#ifndef LS_OS_LINUX_EMULATOR_H
#define LS_OS_LINUX_EMULATOR_H

#include "scanner/base/common.h"

/* Whether the thread that /proc lists second is the emulator's own, and runs none of the program.
 */
bool ls_emulator_owns_second_thread(int process, uint64_t id);

/* The unit of the page map and of mincore. An emulator may claim larger pages than that. */
size_t ls_kernel_page_size(void);

#endif
