/* Only in the static archive. An executable's constructors run too late to register the exit
 * handler that runs last. */
#include <dlfcn.h>
#include <pthread.h>

#include "runtime/host/runtime.h"

static void start(void)
{
    ls_start();
}

__attribute__((used, section(".preinit_array"))) static void (*const entry)(void) = start;

/* Before glibc 2.34 these keep --as-needed from dropping libpthread and libdl. */
__attribute__((used, retain)) static const void *const anchors[] = {pthread_getconcurrency,
                                                                    dlerror};
