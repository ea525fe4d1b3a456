/* The host's side of naming, with a stand-in for the command. */
#include "runtime/ask/naming.h"
#include "scanner/base/memory.h"
#include "scanner/names/symbol_table.h"
#include "scanner/os/helper.h"
#include "scanner/protocol/wire.h"
#include "test/unit/spelled_stacks.h"

static enum { ANSWERS, ANSWERS_IN_PART, FAILS } behaviour;
static const char *own_path;

ls_error ls_helper_run(const char *const argv[], const char *const environment[],
                       struct ls_bytes input, int patience_ms, struct ls_arena *memory,
                       struct ls_bytes *output)
{
    CHECK_TEXT(argv[1], LS_WIRE_NAME_SUBCOMMAND);
    CHECK_TEXT(environment[0], "DEBUGINFOD_URLS=");
    CHECK_EQUAL(patience_ms, 7);
    struct ls_report report;
    ls_error error = behaviour == FAILS ? "killed" : ls_wire_read(input, memory, &report);
    if (error)
        return error;
    static struct ls_symbol symbol = {"from_command", "", "a.c", 1};
    report.frames.items[1].symbols = &symbol;
    report.frames.items[1].symbol_count = 1;
    report.frames.count -= behaviour == ANSWERS_IN_PART;
    ls_wire_write_report(begin_capture(), &report);
    CHECK(!ls_output_flush(&capture));
    *output = (struct ls_bytes){captured.bytes.items, captured.bytes.count};
    return NULL;
}

/* A leak from this program's main(), which has no name yet. */
static struct ls_report leak_in_main(void)
{
    struct ls_image image;
    CHECK(ls_map_module_file(&image, own_path, NULL));
    static char build_id[LS_BUILD_ID_TEXT_SIZE];
    ls_spell_build_id(image.build_id, image.build_id_size, build_id);
    struct ls_report report = empty_report(build_id);
    report.modules.items[0].path = own_path;
    add_leak(&report, "malloc|?0", 1, 1);
    struct ls_symbol_walk walk = {.image = &image};
    for (struct ls_image_symbol symbol; ls_symbol_next(&walk, &symbol);)
        if (!strcmp(symbol.name, "main"))
            report.frames.items[1].offset = symbol.address + 1;
    ls_unmap_module_file(&image);
    return report;
}

/* "NAME, ERROR" for the frame after the hook. */
static const char *outcome_of(struct ls_report report, const char *command)
{
    struct ls_arena memory = {0};
    ls_error error = ls_name_report(&report, &(struct ls_command){command, 7, true, NULL}, &memory);
    CHECK_TEXT(report.frames.items[0].symbols->function, "malloc");
    const struct ls_frame *frame = &report.frames.items[1];
    const char *outcome = ls_arena_format(
        &arena, "%s, %s", frame->symbol_count ? frame->symbols->function : "?", error ? error : "");
    ls_arena_release(&memory);
    return outcome;
}

int main(int argc, char **argv)
{
    (void)argc;
    own_path = argv[0];
    CHECK_TEXT(outcome_of(leak_in_main(), "leakscan"), "from_command, ");
    CHECK_TEXT(outcome_of(leak_in_main(), ""), "main, the leakscan command was not found");

    struct ls_report report = leak_in_main();
    ls_memory_fail_request(1);
    CHECK_TEXT(outcome_of(report, "leakscan"), "main, out of memory");

    behaviour = ANSWERS_IN_PART;
    CHECK_TEXT(outcome_of(leak_in_main(), "leakscan"),
               "main, the leakscan command answered another question");

    behaviour = FAILS;
    CHECK_TEXT(outcome_of(leak_in_main(), "leakscan"), "main, killed");
    report = leak_in_main();
    report.modules.items[0].build_id = "0123";
    CHECK_TEXT(outcome_of(report, "leakscan"), "?, killed");
    return 0;
}
