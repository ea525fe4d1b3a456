#include <string.h>

int greeting_length(const char *name);

int main(int argc, char **argv)
{
    const char *name = argc > 1 && strstr(argv[1], "nobody") ? "" : "world";
    return greeting_length(name) != (int)strlen(name);
}
