/* Built with a frame pointer and without unwind tables. */
#include <stdint.h>

void call_without_tables(void (*function)(void), uintptr_t *return_address)
{
    /* On AArch64 this lies between the frame record and the caller's frame. */
    volatile uintptr_t locals[20];
    locals[0] = *return_address = (uintptr_t)__builtin_return_address(0);
    function();
    *return_address = locals[0];
}
