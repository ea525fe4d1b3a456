/* The messages of a live check. Whatever is accepted must be exactly what the writer writes. */
#include "scanner/protocol/live.h"
#include "test/unit/unit.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ls_live_message message = ls_live_read((struct ls_bytes){data, size});
    CHECK(message.kind < LS_LIVE_KIND_COUNT);
    CHECK(!message.error || message.kind == LS_LIVE_FAILED);
    if (message.kind == LS_LIVE_MALFORMED || message.kind == LS_LIVE_OTHER_VERSION)
        return 0;
    uint8_t written[LS_LIVE_MESSAGE_SIZE];
    ls_live_write(message, written);
    CHECK(size == sizeof written && !memcmp(data, written, size));
    return 0;
}
