#include "scanner/libc/glibc/texts.h"

#include "scanner/base/system.h"
#include "scanner/libc/glibc/symbols.h"

/* glibc 2.32 put a function in the place of each table. */
static const char *text_for(int number, const char *function_name, const char *table_name)
{
    const char *(*function)(int) = ls_find_in(ls_libc_link_map(), function_name).address;
    if (function)
        return function(number);
    struct ls_definition table = ls_find_in(ls_libc_link_map(), table_name);
    const char *const *texts = table.address;
    return texts && (size_t)number < table.symbol->st_size / sizeof *texts ? texts[number] : NULL;
}

const char *ls_signal_abbreviation(int signal)
{
    return text_for(signal, "sigabbrev_np", "sys_sigabbrev");
}

const char *ls_system_error_text(int error)
{
    const char *text = text_for(error < 0 ? -error : error, "strerrordesc_np", "sys_errlist");
    return text ? text : "unknown error";
}
