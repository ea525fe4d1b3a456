// What the C library and the loader allocate for themselves stays reachable: locales, converters,
// time zones, error texts, the environment and a failed dlopen.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"
#include <iconv.h>
#include <locale.h>
#include <time.h>

static NOINLINE void use_library(void)
{
    time_t epoch = 0;
    USE(setlocale(LC_ALL, "C.UTF-8"));
    iconv_t converter = iconv_open("UTF-16", "ISO-8859-2");
    if ((intptr_t)converter != -1)
        iconv_close(converter);
    CHECK(localtime(&epoch) != NULL && strerror(12345) != NULL);
    CHECK(setenv("SCENARIO", "one", 1) == 0 && setenv("SCENARIO", "two", 1) == 0);
    load("libm.so.6", RTLD_NOW | RTLD_GLOBAL);
    CHECK(dlopen("./absent.so", RTLD_NOW) == NULL && dlerror() != NULL);
}

int main(void)
{
    use_library();
    lose_marker();
    return finish();
}
