#include "runtime/host/platform.h"
#include "runtime/host/program_functions.h"

static struct ls_program_functions functions;

const char *ls_program_options(void)
{
    functions = (struct ls_program_functions)LS_VISIBLE_PROGRAM_FUNCTIONS;
    ls_find_hidden_program_functions(&functions);
    return functions.default_options ? functions.default_options() : NULL;
}

const char *ls_program_suppressions(void)
{
    return functions.default_suppressions ? functions.default_suppressions() : NULL;
}

bool ls_program_turned_checks_off(void)
{
    return functions.is_turned_off && functions.is_turned_off();
}
