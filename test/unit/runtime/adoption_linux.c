/* Blocks that the runtime did not see allocated. */
#include "runtime/record/adoption.h"
#include "scanner/table/update.h"
#include "test/unit/unit.h"

enum { LONGEST = 9000, OLD = 0x11 };

static LS_NOINLINE void adopt(size_t size, bool in_use)
{
    unsigned char *block = malloc(size);
    CHECK(block);
    memset(block, OLD, size);
    struct ls_call call = LS_ENTER(LS_HOOK_MALLOC);
    ls_drop_block(call, LS_HOOK_FRAME(), block);
    ls_adopt_block(call, LS_HOOK_FRAME(), block, size, in_use);
    ls_leave(call);
    for (size_t at = 0; at < size; at++)
        CHECK_EQUAL(block[at], in_use ? OLD : 0);

    struct ls_block record = {0};
    CHECK(
        ls_table_remove(&ls_runtime.table, &call.thread->writer, (uintptr_t)block, &record, true));
    CHECK_EQUAL(record.size, size);
    CHECK_EQUAL(record.flags & LS_BLOCK_IGNORED, in_use);
    free(block);
}

int main(void)
{
    for (size_t size = 1; size < LONGEST; size += 1 + size / 16) {
        adopt(size, true);
        adopt(size, false);
    }
}
