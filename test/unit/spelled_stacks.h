/* Reports for tests, with stacks spelled as text.
 *
 * Frames are separated by '|', from the hook outwards, and inlined functions by '+'. A function is
 * NAME, then optionally =LINKAGE and #LINE; a line puts it in /src/app.c. "?HEX" is a frame without
 * a name, a leading '!' puts a frame in the C library, and a last frame "..." cuts the stack. */
#ifndef TEST_SPELLED_STACKS_H
#define TEST_SPELLED_STACKS_H

#include "scanner/base/hash.h"
#include "scanner/base/output.h"
#include "scanner/model/model.h"
#include "test/unit/unit.h"

static struct ls_arena arena;

static inline struct ls_report empty_report(const char *build_id)
{
    struct ls_report report = {
        .program = "/bin/app", .command = "", .directory = "", .allocator = "", .pid = 42};
    LS_PUSH(&arena, &report.modules, (struct ls_module){"/bin/app", build_id, 0x1000, false});
    LS_PUSH(&arena, &report.modules, (struct ls_module){"/lib/libc.so.6", "", 0x7000, false});
    return report;
}

static inline struct ls_frame spelled_frame(char *text, bool is_hook)
{
    enum { MOST_INLINED = 8 };
    struct ls_frame frame = {.module = *text == '!', .is_hook = is_hook};
    text += frame.module;
    frame.offset = ls_hash_bytes(text, strlen(text), 0);
    frame.symbols = LS_NEW(&arena, struct ls_symbol, MOST_INLINED);
    CHECK(frame.symbols);
    if (*text == '?') {
        frame.offset = strtoul(text + 1, NULL, 16);
        return frame;
    }
    for (char *name; (name = strsep(&text, "+"));) {
        char *line = name;
        char *linkage = strsep(&line, "#");
        name = strsep(&linkage, "=");
        frame.symbols[frame.symbol_count++] =
            (struct ls_symbol){name, linkage ? linkage : "", line ? "/src/app.c" : "",
                               line ? (uint32_t)strtoul(line, NULL, 10) : 0};
    }
    return frame;
}

/* The result is valid until the next stack is added. */
static inline struct ls_stack *add_leak(struct ls_report *report, const char *spelling,
                                        int64_t bytes, int64_t blocks)
{
    enum { MOST_FRAMES = 64 };
    struct ls_stack stack = {.frames = LS_NEW(&arena, uint32_t, MOST_FRAMES)};
    CHECK(stack.frames);
    stack.totals[LS_DIRECT] = (struct ls_amount){bytes, blocks};
    char *rest = ls_arena_copy(&arena, spelling, strlen(spelling) + 1);
    for (char *text; (text = strsep(&rest, "|"));) {
        stack.cut = !strcmp(text, "...");
        if (stack.cut)
            break;
        CHECK(LS_PUSH(&arena, &report->frames, spelled_frame(text, !stack.depth)));
        stack.frames[stack.depth++] = (uint32_t)report->frames.count - 1;
    }
    CHECK(LS_PUSH(&arena, &report->stacks, stack));
    return &report->stacks.items[report->stacks.count - 1];
}

/* What is written to this output becomes captured_text(). */
static struct ls_output capture;
static struct ls_buffer captured;

static inline struct ls_output *begin_capture(void)
{
    captured = (struct ls_buffer){.arena = &arena};
    ls_output_to_buffer(&capture, &captured);
    return &capture;
}

static inline const char *captured_text(void)
{
    CHECK(!ls_output_flush(&capture));
    return ls_arena_text(&arena, (const char *)captured.bytes.items, captured.bytes.count);
}

#endif
