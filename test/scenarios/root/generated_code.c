// A compiler at run time keeps the only pointers to blocks inside instructions, at every alignment:
// in code that stays writable, and in code that it has sealed.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

static NOINLINE void generate(int protection)
{
    char *code = map_pages(PAGES);
    for (size_t i = 0; i < 8; i++) {
        void *data = block(200);
        memcpy(code + 17 * i, &data, sizeof data);
    }
    skip_unless(mprotect(code, PAGES, protection) == 0);
}

int main(void)
{
    generate(PROT_READ | PROT_WRITE | PROT_EXEC);
    generate(PROT_READ | PROT_EXEC);
    lose_marker();
    return finish();
}
