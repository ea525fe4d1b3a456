#include <errno.h>
#include <sys/mman.h>

#include "hook_support.h"
#include "runtime/record/clearing.h"

/* Libraries that keep freed memory registered with a device, as MPI's do, patch this function to
 * learn when pages go. So it must not be a raw system call. */
bool ls_replace_with_zero_pages(struct ls_range pages)
{
    int saved = errno;
    bool done = LS_NEXT(madvise)((void *)pages.start, pages.end - pages.start, MADV_DONTNEED) == 0;
    errno = saved;
    return done;
}
