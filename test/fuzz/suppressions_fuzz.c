/* The parser of suppression files, and the matching of what it accepts against one stack. */
#include "scanner/suppress/suppressions.h"
#include "test/unit/unit.h"

static struct ls_module module = {.path = "/usr/lib/libapp.so", .build_id = ""};
static struct ls_symbol symbols[] = {
    {"malloc", "", "", 0}, {"grow()", "_Z4growv", "table.cc", 31}, {"main", "", "main.c", 7}};
static struct ls_frame frames[] = {
    {.module = LS_NONE, .is_hook = true, .symbols = symbols, .symbol_count = 1},
    {.symbols = symbols + 1, .symbol_count = 2},
    {.offset = 16},
};
static uint32_t frame_numbers[] = {0, 1, 2, 1, 1, 1, 1, 2, 1, 1, 1, 1, 2};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ls_arena arena = {0};
    struct ls_suppressions set = {0};
    ls_error error = ls_suppressions_parse(&set, (struct ls_bytes){data, size}, "input", &arena);
    if (error) {
        CHECK(strstr(error, "input"));
    } else {
        struct ls_report report = {0};
        LS_PUSH(&arena, &report.modules, module);
        for (size_t i = 0; i < LS_COUNT_OF(frames); i++)
            LS_PUSH(&arena, &report.frames, frames[i]);
        struct ls_stack stack = {.frames = frame_numbers, .depth = LS_COUNT_OF(frame_numbers)};
        ls_suppressions_list(&set, &report, &arena);
        struct ls_suppressor suppressor = ls_suppressor_of(&set, &report, &arena);
        for (int direct = 0; direct <= 1; direct++) {
            uint32_t rule = ls_suppressor_match(&suppressor, &stack, direct);
            CHECK(rule == LS_NONE || rule < report.suppressions.count);
        }
    }
    ls_arena_release(&arena);
    return 0;
}
