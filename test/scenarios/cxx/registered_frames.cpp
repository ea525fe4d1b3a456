// Unwind tables are registered at run time, as a code generator does. The next throw
// makes the unwinder call malloc while it holds its own lock.
// expect: direct=77/1 indirect=0/0
#include "scenario.h"

extern "C" void __register_frame(void *);
extern "C" void __deregister_frame(void *);

// One common entry, one entry for 16 bytes of code, and a terminator.
static struct {
    uint32_t common_length = 12, common_id = 0;
    unsigned char common[8] = COMMON_UNWIND_ENTRY;
    uint32_t entry_length = 20, back_to_common = 20;
    void *code = nullptr;
    uint64_t code_size = 16;
    uint32_t end = 0;
} tables;

static NOINLINE void fail()
{
    throw 7;
}

int main()
{
    int caught = 0;
    tables.code = map_pages(4096);
    __register_frame(&tables);
    try {
        fail();
    } catch (int value) {
        caught = value;
    }
    CHECK(caught == 7);
    __deregister_frame(&tables);
    lose_marker();
    return finish();
}
