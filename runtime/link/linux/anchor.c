/* Linked into the program by -lleakscan. Without a reference from an object file, --as-needed would
 * drop the runtime from a program that never calls malloc itself. */
#include "leakscan.h"
#include "runtime/host/program_functions.h"

__attribute__((used, retain)) static void (*const anchor)(void) = leakscan_enable;

/* From here the linker sees these even if they have hidden visibility. */
LS_IMPORTED const struct ls_program_functions leakscan_program_functions =
    LS_VISIBLE_PROGRAM_FUNCTIONS;
