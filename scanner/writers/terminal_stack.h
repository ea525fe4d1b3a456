/* A stack for someone who reads it on a terminal. */
#ifndef LS_WRITERS_TERMINAL_STACK_H
#define LS_WRITERS_TERMINAL_STACK_H

#include "scanner/writers/text.h"

/* The frames, with the system's dimmed, the insides of the C++ library folded, and the source line
 * of the program's first. Writes nothing and gives false if none is the program's. */
bool ls_write_terminal_frames(struct ls_output *out, const struct ls_report *report,
                              const struct ls_stack *stack, const struct ls_text_style *style);

#endif
