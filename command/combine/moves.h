/* Keeps blocks that only changed hands from passing for growth. */
#ifndef LS_COMMAND_COMBINE_MOVES_H
#define LS_COMMAND_COMBINE_MOVES_H

#include "scanner/model/model.h"

/* Of each stack in a difference, sets what some roots lost against what others gained. Blocks that
 * were lost altogether are no move: leaks are left as they are. */
void ls_cancel_moves(struct ls_report *difference, struct ls_arena *scratch);

#endif
