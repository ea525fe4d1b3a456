/* The snapshot loader. What it accepts can be shown, and saved in a form that it accepts again. */
#include <unistd.h>

#include "command/load/load.h"
#include "scanner/writers/snapshot.h"
#include "scanner/writers/text.h"
#include "test/unit/unit.h"

/* The loader reads files, so standard input becomes a temporary one. */
static const char *load(const void *data, size_t size, struct ls_report *report,
                        struct ls_arena *arena)
{
    static FILE *file;
    if (!file) {
        file = tmpfile();
        CHECK(file && dup2(fileno(file), STDIN_FILENO) == STDIN_FILENO);
    }
    CHECK_EQUAL(pwrite(STDIN_FILENO, data, size, 0), size);
    CHECK(ftruncate(STDIN_FILENO, (off_t)size) == 0 && lseek(STDIN_FILENO, 0, SEEK_SET) == 0);
    return ls_load_snapshot("-", report, arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ls_arena arena = {0};
    struct ls_report report;
    if (!load(data, size, &report, &arena)) {
        struct ls_buffer text = {.arena = &arena}, saved = {.arena = &arena};
        struct ls_output out;
        ls_output_to_buffer(&out, &text);
        ls_write_leaks_text(&out, &report, &(struct ls_text_style){.show_suppressions = true},
                            &arena);
        ls_output_to_buffer(&out, &saved);
        ls_write_snapshot(&out, &report);
        CHECK(!ls_output_flush(&out));
        ls_error error = load(saved.bytes.items, saved.bytes.count, &report, &arena);
        CHECK_TEXT(error ? error : "", "");
    }
    ls_arena_release(&arena);
    return 0;
}
