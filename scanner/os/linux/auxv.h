/* The auxiliary vector, with the entries that the headers of glibc 2.28 lack. */
#ifndef LS_OS_LINUX_AUXV_H
#define LS_OS_LINUX_AUXV_H

#include <sys/auxv.h>

#ifndef AT_MINSIGSTKSZ
#define AT_MINSIGSTKSZ 51
#endif

#endif
