/* The library of every recipe's project. Its one function leaks when it has no name to greet. */
#include <stdlib.h>
#include <string.h>

int greeting_length(const char *name)
{
    char *volatile copy = strdup(name);
    int length = (int)strlen(copy);
    if (length)
        free(copy);
    copy = NULL;
    return length;
}
