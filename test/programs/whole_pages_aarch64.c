/* Linked into programs that run under `qemu-aarch64 -p SIZE`. qemu 7 claims pages of that size but
 * makes only whole 4 KiB of each mapping usable, and leaves such mappings out of /proc/self/maps.
 * This makes them whole, before any constructor and again before the check at exit. */
#include <fcntl.h>
#include <sys/mman.h>

/* The C library is not ready while the program is being relocated. */
#include "scanner/base/linux/syscall_aarch64.c" /* NOLINT(bugprone-suspicious-include) */

static uintptr_t read_hex(const char **text)
{
    uintptr_t value = 0;
    for (; **text != '-' && **text != ' '; ++*text)
        value = value * 16 + (uintptr_t)(**text >= 'a' ? **text - 'a' + 10 : **text - '0');
    ++*text;
    return value;
}

__attribute__((destructor)) static void mend_mappings(void)
{
    static char text[65536];
    long length = 0;
    /* qemu lets the kernel answer for this name. */
    long fd = ls_syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY);
    for (long got; (got = ls_syscall(SYS_read, fd, text + length, sizeof text - length)) > 0;)
        length += got;
    ls_syscall(SYS_close, fd);
    for (const char *at = text; at < text + length; at++) {
        uintptr_t start = read_hex(&at);
        uintptr_t end = read_hex(&at);
        /* The emulator's own memory lies far above the program's. */
        if (at[1] == 'w' && end < 1UL << 44)
            ls_syscall(SYS_mprotect, start, end - start, PROT_READ | PROT_WRITE);
        while (at < text + length && *at != '\n')
            at++;
    }
}

typedef void procedure(void);

procedure *mend_while_relocating(void) __asm__("mend_while_relocating");
procedure *mend_while_relocating(void)
{
    mend_mappings();
    return mend_mappings;
}

void mend(void) __attribute__((ifunc("mend_while_relocating")));
__attribute__((used)) static procedure *const makes_the_loader_resolve_it = mend;
