/* System calls that the headers of glibc 2.28 lack. Their numbers are the same on every processor.
 */
#ifndef LS_BASE_LINUX_RECENT_CALLS_H
#define LS_BASE_LINUX_RECENT_CALLS_H

#include <sys/syscall.h>

#ifndef SYS_io_uring_enter
#define SYS_io_uring_enter 426
#endif
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
#ifndef SYS_close_range
#define SYS_close_range 436
#endif
#ifndef SYS_pidfd_getfd
#define SYS_pidfd_getfd 438
#endif
#ifndef SYS_epoll_pwait2
#define SYS_epoll_pwait2 441
#endif

#endif
