/* DWARF expressions, which may read only the stack that they are given. */
#include "test/unit/scanner/fake_frame.h"
#include "test/unit/unit.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uintptr_t value = 1;
    if (!evaluate_in_fake_frame(ls_cursor_over(data, size), &value))
        CHECK(size > 0);
    return 0;
}
