/* Why dyld would not insert the runtime into an executable. */
#include <mach-o/dyld.h>
#include <sys/stat.h>

#include "command/base/platform.h"
#include "scanner/base/file.h"
#include "scanner/image/image.h"

static const char *protection(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    if (status.st_flags & SF_RESTRICTED)
        return "is under System Integrity Protection";
    return status.st_mode & (S_ISUID | S_ISGID) ? "is set-uid or set-gid" : NULL;
}

struct ls_obstacle ls_executable_obstacle(const char *path)
{
    struct ls_obstacle obstacle = {0};
    struct ls_image own;
    struct ls_bytes file;
    if (!ls_image_open_loaded(&own, _dyld_get_image_header(0), 0) && !ls_file_map(path, &file)) {
        obstacle = ls_macho_obstacle(file, own.cpu);
        ls_file_unmap(&file);
    }
    const char *reason = protection(path);
    if (reason)
        obstacle.reason = reason;
    return obstacle;
}
