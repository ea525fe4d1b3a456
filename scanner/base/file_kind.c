#include <sys/stat.h>

#include "scanner/base/system.h"

enum ls_file_kind ls_file_kind_of(unsigned mode)
{
    if (S_ISREG(mode))
        return LS_FILE_REGULAR;
    if (S_ISDIR(mode))
        return LS_FILE_DIRECTORY;
    if (S_ISLNK(mode))
        return LS_FILE_LINK;
    return S_ISFIFO(mode) || S_ISSOCK(mode) ? LS_FILE_PIPE : LS_FILE_OTHER;
}
