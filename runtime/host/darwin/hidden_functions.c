#include "runtime/host/program_functions.h"

/* No object of leakscan's is linked into programs here, so they must export these. */
void ls_find_hidden_program_functions(struct ls_program_functions *functions)
{
    (void)functions;
}
