/* Holds blocks in its data and its TLS from when it is loaded until it is unloaded. */
#include "scenario.h"

static void *volatile in_data;
static __thread void *volatile in_tls;

__attribute__((constructor)) static void construct(void)
{
    put(&in_data, 500);
}

__attribute__((destructor)) static void destruct(void)
{
    free(in_data);
}

void work(void)
{
    put(&in_tls, 600);
    scrub();
    usleep(500);
    free(in_tls);
}
