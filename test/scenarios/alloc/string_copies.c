// Results of strdup, strndup and wcsdup are lost; the stack has to lead through the
// C library back to the program.
// expect: direct=71/3 indirect=0/0
// frames: lose_copies main
#include "scenario.h"
#include <wchar.h>

static NOINLINE void lose_copies(const char *text)
{
    char *whole = strdup(text), *part = strndup(text, 11);
    wchar_t *wide = wcsdup(L"letters");
    USE(whole);
    USE(part);
    CHECK(strlen(whole) == 26 && strlen(part) == 11 && wcslen(wide) == 7);
}

int main(void)
{
    lose_copies("abcdefghijklmnopqrstuvwxyz");
    return finish();
}
