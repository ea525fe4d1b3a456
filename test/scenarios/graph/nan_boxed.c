// An interpreter keeps its globals as doubles, with an object's address in the low 48 bits
// of a quiet NaN. The object is still in use.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

#define OBJECT_TAG 0xfffc000000000000U

static volatile uint64_t global_value;

static NOINLINE void define_global(void)
{
    global_value = OBJECT_TAG | (uintptr_t)block(200);
}

static NOINLINE void use_global(void)
{
    CHECK(filled((void *)(global_value & ~OBJECT_TAG), 0x11, 200));
}

int main(void)
{
    define_global();
    lose_marker();
    use_global();
    return finish();
}
