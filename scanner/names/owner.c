#include "scanner/names/owner.h"

#include <string.h>

#include "scanner/names/function_names.h"

bool ls_belongs_to_system(const char *path)
{
    static const char *const folders[] = {"/usr/include/",
                                          "/usr/local/include/",
                                          "/usr/lib/",
                                          "/usr/lib64/",
                                          "/lib/",
                                          "/lib64/",
                                          "/usr/src/debug/",
                                          "/rustc/",
                                          "/System/",
                                          "/Library/",
                                          "/Applications/Xcode"};
    for (size_t at = 0; at < LS_COUNT_OF(folders); at++)
        if (!strncmp(path, folders[at], strlen(folders[at])))
            return true;
    return strstr(path, "/include/c++/") || strstr(path, "/.cargo/registry/");
}

enum ls_code_owner ls_code_owner_of(const char *function, const char *file, const char *module)
{
    if (ls_is_cxx_library(file) || ls_is_cxx_library(module))
        return LS_CXX_LIBRARY_CODE;
    /* Distributions build with relative paths. */
    bool is_system = (!*file && !*module) || !strcmp(function, "_start") ||
                     ls_belongs_to_system(*file == '/' ? file : module);
    return is_system ? LS_SYSTEM_CODE : LS_PROGRAM_CODE;
}
