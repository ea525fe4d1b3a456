#include "scanner/os/linux/proc.h"

#include <fcntl.h>
#include <string.h>

#include "scanner/base/output.h"
#include "scanner/base/system.h"

long ls_proc_read(char *text, size_t size, const char *path_format, ...)
{
    char path[96];
    va_list arguments;
    va_start(arguments, path_format);
    ls_vformat(path, sizeof path, path_format, arguments);
    va_end(arguments);
    text[0] = '\0';
    int fd = ls_system_open(path, O_RDONLY, 0);
    if (fd < 0)
        return fd;
    long length = ls_system_read(fd, text, size - 1);
    ls_system_close(fd);
    text[length > 0 ? length : 0] = '\0';
    return length;
}

uint64_t ls_proc_number(const char **text, unsigned base)
{
    const char *at = *text + strspn(*text, " \t");
    if (base == 16 && at[0] == '0' && at[1] == 'x')
        at += 2;
    uint64_t value = 0;
    for (;; at++) {
        unsigned digit = (unsigned)(*at >= 'a' ? *at - 'a' + 10 : *at - '0');
        if (digit >= base || (*at > '9' && *at < 'a'))
            break;
        value = value * base + digit;
    }
    *text = at;
    return value;
}

void ls_proc_skip(const char **text, unsigned count)
{
    while (count--) {
        *text += strspn(*text, " ");
        *text += strcspn(*text, " \n");
    }
}

uint64_t ls_proc_figure(const char *text, const char *label, uint64_t otherwise)
{
    for (const char *at = text; (at = strstr(at, label)); at++) {
        if (at == text || at[-1] == '\n') {
            at += strlen(label);
            return ls_proc_number(&at, 10);
        }
    }
    return otherwise;
}

bool ls_proc_each_line(int fd, void (*visit)(void *context, const char *line), void *context)
{
    char text[8192], line[160];
    size_t length = 0;
    long got;
    while ((got = ls_system_read(fd, text, sizeof text)) > 0) {
        for (long at = 0; at < got; at++) {
            if (text[at] != '\n') {
                line[length] = text[at];
                length += length + 1 < sizeof line;
                continue;
            }
            line[length] = '\0';
            length = 0;
            visit(context, line);
        }
    }
    return got == 0;
}

bool ls_kernel_is_at_least(unsigned major, unsigned minor)
{
    char release[64];
    const char *at = release;
    ls_proc_read(release, sizeof release, "/proc/sys/kernel/osrelease");
    uint64_t first = ls_proc_number(&at, 10);
    at += *at == '.';
    return first > major || (first == major && ls_proc_number(&at, 10) >= minor);
}
