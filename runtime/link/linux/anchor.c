/* Linked into the program by -lleakscan. Without a reference from an object file, --as-needed would
 * drop the runtime from a program that never calls malloc itself. */
#include "leakscan.h"

__attribute__((used, retain)) static void (*const anchor)(void) = leakscan_enable;
