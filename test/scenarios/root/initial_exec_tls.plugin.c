#include "scenario.h"

static __thread void *volatile per_thread __attribute__((tls_model("initial-exec")));

void plugin_keep(void)
{
    put(&per_thread, 200);
}
