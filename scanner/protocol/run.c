#include "scanner/protocol/run.h"

#include "scanner/names/function_names.h"

static bool begins_with(const char *text, const char *start)
{
    return !strncmp(text, start, strlen(start));
}

bool ls_is_user_code(const char *path)
{
    static const char *const system_folders[] = {"/usr/",   "/bin/",    "/sbin/",  "/lib/",
                                                 "/lib32/", "/libx32/", "/lib64/", "/System/"};
    if (begins_with(ls_file_name(path), "libleakscan.") || begins_with(path, "linux-vdso."))
        return false;
    for (size_t at = 0; at < LS_COUNT_OF(system_folders); at++)
        if (begins_with(path, system_folders[at]))
            return begins_with(path, "/usr/local/");
    return true;
}
