#include "scanner/protocol/live.h"

#include <string.h>

/* Every version begins with the name and its number. What a kind does not use is zero. */
static const uint8_t name[] = {'l', 'e', 'a', 'k', 's', 'c', 'a', 'n'};

enum { VERSION = 1, VERSION_AT = sizeof name, KIND_AT, ERROR_AT, RATE_AT = ERROR_AT + 2 };

void ls_live_write(struct ls_live_message message, uint8_t bytes[LS_LIVE_MESSAGE_SIZE])
{
    memset(bytes, 0, LS_LIVE_MESSAGE_SIZE);
    memcpy(bytes, name, sizeof name);
    bytes[VERSION_AT] = VERSION;
    bytes[KIND_AT] = (uint8_t)message.kind;
    bytes[ERROR_AT] = (uint8_t)message.error;
    bytes[ERROR_AT + 1] = (uint8_t)(message.error >> 8);
    memcpy(bytes + RATE_AT, &message.rate, sizeof message.rate);
}

struct ls_live_message ls_live_read(struct ls_bytes bytes)
{
    const struct ls_live_message malformed = {.kind = LS_LIVE_MALFORMED};
    if (bytes.size <= VERSION_AT || memcmp(bytes.data, name, sizeof name) != 0)
        return malformed;
    if (bytes.data[VERSION_AT] != VERSION)
        return (struct ls_live_message){.kind = LS_LIVE_OTHER_VERSION};
    if (bytes.size != LS_LIVE_MESSAGE_SIZE || bytes.data[KIND_AT] >= LS_LIVE_KIND_COUNT)
        return malformed;
    struct ls_live_message message = {.kind = bytes.data[KIND_AT]};
    if (message.kind == LS_LIVE_SET_RATE)
        memcpy(&message.rate, bytes.data + RATE_AT, sizeof message.rate);
    if (message.kind == LS_LIVE_FAILED)
        message.error = (uint16_t)(bytes.data[ERROR_AT] | bytes.data[ERROR_AT + 1] << 8);
    uint8_t expected[LS_LIVE_MESSAGE_SIZE];
    ls_live_write(message, expected);
    return memcmp(expected, bytes.data, sizeof expected) != 0 || message.rate > LS_LARGEST_RATE
               ? malformed
               : message;
}
