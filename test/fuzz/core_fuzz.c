/* The reader of cores, and the whole check of one that it accepts. */
#include "command/outside/linux/core/inspect.h"
#include "scanner/writers/snapshot.h"
#include "test/unit/unit.h"

static void tell(const char *news)
{
    CHECK(*news);
}

static void progress(const char *stage, double part)
{
    CHECK(*stage && part >= 0 && part <= 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct ls_inspection inspection = {
        .inventory = true, .contents = true, .tell = tell, .progress = progress};
    struct ls_arena arena = {0};
    struct ls_core core;
    struct ls_report report;
    if (!ls_core_read(&core, (struct ls_bytes){data, size}, &arena) &&
        !ls_core_check(&core, &inspection, &report, &arena)) {
        struct ls_buffer saved = {.arena = &arena};
        struct ls_output out;
        ls_output_to_buffer(&out, &saved);
        ls_write_snapshot(&out, &report);
        CHECK(!ls_output_flush(&out));
    }
    ls_arena_release(&arena);
    return 0;
}
