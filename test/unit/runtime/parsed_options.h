/* Parses options and keeps the warnings. */
#ifndef LS_TEST_UNIT_RUNTIME_PARSED_OPTIONS_H
#define LS_TEST_UNIT_RUNTIME_PARSED_OPTIONS_H

#include "scanner/options/options.h"
#include "test/unit/unit.h"

static struct ls_arena arena;
static struct ls_options options;

/* Starts from the defaults. The options and the warnings last until the next call. */
static inline const char *parse(const char *text)
{
    static struct ls_output out;
    static struct ls_buffer warnings;
    ls_arena_release(&arena);
    warnings = (struct ls_buffer){.arena = &arena};
    ls_output_to_buffer(&out, &warnings);
    ls_options_reset(&options);
    ls_options_parse(&options, text,
                     (struct ls_option_source){
                         .name = "X", .directory = "/start", .arena = &arena, .warnings = &out});
    ls_write(&out, "", 1);
    CHECK(!ls_output_flush(&out));
    return (const char *)warnings.bytes.items;
}

#endif
