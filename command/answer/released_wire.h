/* How the first release's runtime talks to the command. */
#ifndef LS_COMMAND_ANSWER_RELEASED_WIRE_H
#define LS_COMMAND_ANSWER_RELEASED_WIRE_H

#include "scanner/protocol/wire.h"

extern const struct ls_wire_dialect ls_released_wire;

#endif
