/* The parser of LEAKSCAN_OPTIONS. */
#include "test/unit/runtime/parsed_options.h"

#define CHECK_NOTHING(...)
#define CHECK_COUNT(name, initial, least, most, help) \
    CHECK(options.name - (uint32_t)(least) <= (uint32_t)((most) - (least)));
#define CHECK_PATH(name, help) CHECK(!*options.name || *options.name == '/');

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    CHECK(text);
    /* An include would open whatever file the fuzzer happens to spell. */
    if (!strstr(text, "include")) {
        const char *warnings = parse(text);
        CHECK(!*warnings || strstr(warnings, "leakscan: warning: ") == warnings);
        LS_OPTIONS(CHECK_NOTHING, CHECK_COUNT, CHECK_NOTHING, CHECK_PATH, CHECK_NOTHING)
    }
    free(text);
    return 0;
}
