/* Turns single tokens into the members that scanner/model/snapshot_schema.h describes. */
#ifndef LS_COMMAND_LOAD_VALUES_H
#define LS_COMMAND_LOAD_VALUES_H

#include "command/load/json_reader.h"
#include "scanner/model/snapshot_schema.h"

/* Gives every member of a zeroed record the value that it has when absent. */
void ls_set_absent(const struct ls_field *members, char *record);

/* Stores a value that is no container. Gives false if the token is not of the field's type. */
bool ls_store_value(const struct ls_field *field, const struct ls_token *token, void *value,
                    struct ls_arena *arena);

/* What the field takes, for a message: "a string". */
const char *ls_describe_type(const struct ls_field *field);

#endif
