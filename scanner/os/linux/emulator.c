#include "scanner/os/linux/emulator.h"

#include <fcntl.h>
#include <string.h>

#include "scanner/base/linux/syscall.h"
#include "scanner/base/system.h"
#include "scanner/os/linux/proc.h"

enum { SMALLEST_PAGE = 4096, LARGEST_PAGE = 256 << 10, FIRST_REAL_TIME_SIGNAL = 34 };

/* qemu answers for /proc/self/exe, but lets the kernel answer for a thread's link. */
static bool runs_under_qemu(void)
{
    char real[256] = {0};
    char shown[256] = {0};
    ls_syscall(SYS_readlinkat, AT_FDCWD, "/proc/thread-self/exe", real, sizeof real - 1);
    ls_syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", shown, sizeof shown - 1);
    return strstr(real, "/qemu-") && *shown && strcmp(real, shown) != 0;
}

/* qemu starts it before the program runs, and again after fork. It never takes a signal. */
bool ls_emulator_owns_second_thread(int process, uint64_t id)
{
    if (!runs_under_qemu())
        return false;
    char text[4096];
    ls_proc_read(text, sizeof text, "/proc/%d/task/%lu/status", process, id);
    const char *at = strstr(text, "SigBlk:");
    if (!at)
        return false;
    at += strlen("SigBlk:");
    return ~ls_proc_number(&at, 16) >> (FIRST_REAL_TIME_SIGNAL - 1) == 0;
}

size_t ls_kernel_page_size(void)
{
    size_t page = ls_page_size();
    if (page == SMALLEST_PAGE || page > LARGEST_PAGE)
        return page;
    /* Counts how many answers the kernel gives about one page. */
    uint8_t answers[LARGEST_PAGE / SMALLEST_PAGE];
    memset(answers, UINT8_MAX, sizeof answers);
    ls_syscall(SYS_mincore, ls_align_down((uintptr_t)answers, page), page, answers);
    size_t count = 1;
    while (count < sizeof answers && answers[count] != UINT8_MAX)
        count++;
    return page / count;
}
