/* A Redis module that loses 1,234 bytes each time that it is loaded. */
#include <stdlib.h>

static void *volatile session;

static __attribute__((noinline)) void open_session(void)
{
    session = malloc(1234);
    session = NULL;
}

/* The first word of the context looks up the server's functions by name. */
int RedisModule_OnLoad(void *context, void **arguments, int count)
{
    (void)arguments;
    (void)count;
    int (*look_up)(const char *, void *) = *(int (**)(const char *, void *))context;
    void (*describe)(void *, const char *, int, int) = NULL;
    if (look_up("RedisModule_SetModuleAttribs", &describe))
        return 1;
    describe(context, "planted", 1, 1);
    open_session();
    return 0;
}
