/* The section walker on Mach-O files, thin and fat. */
#include "test/fuzz/image_invariants.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size || data[0] != 0x7f)
        check_image_file((struct ls_bytes){data, size});
    return 0;
}
