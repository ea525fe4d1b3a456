/* What test programs use that the headers of glibc 2.28 lack. on_glibc.sh puts it before every
 * source, so it includes nothing that would fix the feature macros. */
#include <asm/unistd.h>

#define UFFD_USER_MODE_ONLY 1
#define closefrom(lowest) syscall(436, lowest, ~0U, 0)
#define gettid() ((int)syscall(__NR_gettid))
