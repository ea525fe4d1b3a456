/* userfaultfd's asynchronous write protection, of Linux 6.7: the kernel itself lifts it from a page
 * at the first write, and the page map's scan tells from which. */
#include "scanner/pages/write_tracker.h"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/uio.h>

#include "scanner/base/linux/syscall.h"
#include "scanner/base/system.h"
#include "scanner/os/linux/sandbox.h"
#include "scanner/pages/linux/page_scan.h"

enum {
    USER_MODE_ONLY = 1,
    PROTECTS_SHARED = 1 << 12,
    PROTECTS_UNPOPULATED = 1 << 13,
    ASYNCHRONOUS = 1 << 15,
    MODE_PROTECT = 2
};

bool ls_write_tracker_open(struct ls_write_tracker *tracker)
{
    *tracker = (struct ls_write_tracker){-1, -1};
    if (!ls_call_is_survivable(SYS_userfaultfd, -1) ||
        !ls_call_is_survivable(SYS_process_vm_readv, -1))
        return false;
    tracker->faults = (int)ls_syscall(SYS_userfaultfd, O_CLOEXEC | USER_MODE_ONLY);
    tracker->page_map = ls_system_open("/proc/thread-self/pagemap", O_RDONLY, 0);
    struct uffdio_api api = {UFFD_API, PROTECTS_SHARED | PROTECTS_UNPOPULATED | ASYNCHRONOUS, 0};
    char byte;
    return tracker->faults >= 0 && tracker->page_map >= 0 &&
           !ls_syscall(SYS_ioctl, tracker->faults, UFFDIO_API, &api) &&
           ls_copy_if_mapped(&byte, (uintptr_t)tracker, 1);
}

void ls_write_tracker_close(struct ls_write_tracker *tracker)
{
    if (tracker->faults >= 0)
        ls_system_close(tracker->faults);
    if (tracker->page_map >= 0)
        ls_system_close(tracker->page_map);
    *tracker = (struct ls_write_tracker){-1, -1};
}

static void ignore(void *context, struct ls_range range)
{
    (void)context;
    (void)range;
}

bool ls_write_tracker_add(const struct ls_write_tracker *tracker, struct ls_range range)
{
    struct uffdio_register request = {{range.start, range.end - range.start}, MODE_PROTECT, 0};
    return !ls_syscall(SYS_ioctl, tracker->faults, UFFDIO_REGISTER, &request) &&
           ls_write_tracker_take(tracker, range, true, ignore, NULL);
}

bool ls_write_tracker_take(const struct ls_write_tracker *tracker, struct ls_range range,
                           bool again, ls_range_fn *visit, void *context)
{
    struct ls_page_query query = {.flags = LS_SCAN_ONLY_IF_TRACKED | (again ? LS_SCAN_PROTECTS : 0),
                                  .all_of = LS_PAGE_IS_WRITTEN};
    return ls_scan_pages(tracker->page_map, range, query, visit, context) == range.end;
}

size_t ls_copy_if_mapped(void *to, uintptr_t from, size_t size)
{
    struct iovec here = {to, size}, there = {(void *)from, size};
    long got = ls_syscall(SYS_process_vm_readv, ls_system_pid(), &here, 1, &there, 1, 0);
    return got < 0 ? 0 : (size_t)got;
}
