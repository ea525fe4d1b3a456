/* Only in the static archive. An executable's constructors run too late to register the exit
 * handler that runs last. */
#include "runtime/host/runtime.h"

static void start(void)
{
    ls_start();
}

__attribute__((used, section(".preinit_array"))) static void (*const entry)(void) = start;
