/* Names the variables that hold memory in a stripped module. This belongs to the command. */
#ifndef LS_COMMAND_SYMBOLS_VARIABLES_H
#define LS_COMMAND_SYMBOLS_VARIABLES_H

#include "scanner/model/model.h"

/* Joins the roots that are parts into one for each variable, or for each section where no file has
 * their names. That cannot be undone, so a report is saved first. `debug_folders` may be NULL. */
void ls_name_variables(struct ls_report *report, const char *const debug_folders[],
                       struct ls_arena *arena);

#endif
