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
