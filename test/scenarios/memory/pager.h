/* A thread that supplies missing pages through userfaultfd. */
#ifndef SCENARIO_PAGER_H
#define SCENARIO_PAGER_H

#include "scenario.h"
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>

static int faults;

/* Serves each missing page with zeros, and swallows every other event. */
static void *pager(void *arg)
{
    struct uffd_msg message;
    announce();
    while (read(faults, &message, sizeof message) == sizeof message) {
        struct uffdio_zeropage page = {{message.arg.pagefault.address & -4096UL, 4096}};
        if (message.event == UFFD_EVENT_PAGEFAULT)
            ioctl(faults, UFFDIO_ZEROPAGE, &page);
        if (message.event == UFFD_EVENT_FORK)
            close((int)message.arg.fork.ufd);
    }
    return arg;
}

/* Does nothing where userfaultfd is not to be had. */
static void page_lazily(void *memory, size_t size, uint64_t features)
{
    struct uffdio_api api = {UFFD_API, features};
    struct uffdio_register range = {{(uintptr_t)memory, size}, UFFDIO_REGISTER_MODE_MISSING};
    faults = (int)syscall(SYS_userfaultfd, O_CLOEXEC | UFFD_USER_MODE_ONLY);
    if (ioctl(faults, UFFDIO_API, &api) == 0)
        CHECK(ioctl(faults, UFFDIO_REGISTER, &range) == 0);
    start(pager, NULL);
    await_ready(1);
}

#endif
