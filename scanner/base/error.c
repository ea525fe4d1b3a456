#include "scanner/base/error.h"

#include <errno.h>

#include "scanner/base/system.h"

enum { HIGHEST_NUMBER = 255 };

ls_error ls_error_from(int number)
{
    return number ? ls_system_error_text(number) : NULL;
}

int ls_error_number(ls_error error)
{
    for (int number = 0; number <= HIGHEST_NUMBER; number++)
        if (error == ls_error_from(number))
            return number;
    return EIO;
}
