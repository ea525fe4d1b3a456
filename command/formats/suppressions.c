/* The suppressions format. Its entries are in Valgrind's form, which names a whole stack: a line in
 * LeakSanitizer's form would also excuse every later leak below the same function. */
#include <inttypes.h>
#include <string.h>

#include "command/formats/findings.h"
#include "command/match/fingerprint.h"
#include "scanner/base/hash.h"
#include "scanner/base/map.h"
#include "scanner/names/function_names.h"
#include "scanner/suppress/valgrind_rules.h"
#include "scanner/writers/leak_records.h"
#include "scanner/writers/stack_text.h"

enum { MOST_FRAMES = 24 };

/* A pattern has no escapes, but '?' matches any one byte. */
static void write_pattern(struct ls_output *out, const char *text, size_t length)
{
    for (size_t at = 0; at < length; at++) {
        bool plain = text[at] >= ' ' && text[at] <= '~' && text[at] != '*' &&
                     !(text[at] == ' ' && at + 1 == length);
        ls_write(out, plain ? &text[at] : "?", 1);
    }
}

/* Gives whether the line names a function. */
static bool write_call(struct ls_output *out, const struct ls_report *report,
                       const struct ls_frame *frame, uint32_t position)
{
    const char *module = frame->module == LS_NONE ? "" : report->modules.items[frame->module].path;
    const char *file_name = ls_file_name(module);
    const struct ls_symbol *symbol =
        position < frame->symbol_count ? &frame->symbols[position] : NULL;
    if (symbol && *symbol->function && (frame->is_hook || !ls_is_system_library(file_name))) {
        const char *name = *symbol->linkage ? symbol->linkage : symbol->function;
        size_t length = ls_name_length_without_suffix(name);
        ls_write_text(out, "   fun:");
        write_pattern(out, name, length);
        ls_write_text(out, name[length] ? "*\n" : "\n");
        return true;
    }
    /* Whether an inlined function is seen at all depends on the debug files at hand. */
    if (position + 1 < frame->symbol_count)
        return false;
    ls_write_text(out, "   obj:*");
    if (!frame->is_hook) {
        const char *tail = file_name - (file_name != module);
        write_pattern(out, tail, strlen(tail));
    }
    ls_write_text(out, "\n");
    return false;
}

/* Gives whether any caller is named by its function. A container's insides do not count, or an
 * entry could end within them, and excuse every container of that type. */
static bool write_frames(struct ls_output *out, const struct ls_report *report,
                         const struct ls_stack *stack)
{
    bool named = false;
    unsigned calls = 0, lines = 0;
    for (uint32_t depth = 0; depth < stack->depth; depth++) {
        const struct ls_frame *frame = &report->frames.items[stack->frames[depth]];
        for (uint32_t at = 0; at < ls_max(frame->symbol_count, 1); at++) {
            bool by_function = write_call(out, report, frame, at);
            bool counts = !frame->symbol_count || !ls_is_cxx_library(frame->symbols[at].file);
            named |= by_function && counts && !frame->is_hook;
            calls += counts && (by_function || at + 1 >= frame->symbol_count);
            if (calls == MOST_FRAMES || ++lines == LS_MOST_FRAME_PATTERNS - 1 ||
                (by_function && !strcmp(frame->symbols[at].function, "main")))
                return named;
        }
    }
    return named;
}

static void write_entry(struct ls_output *out, const struct ls_request *request,
                        struct ls_leak_record record)
{
    const char *kind = record.kind == LS_DIRECT ? "definite" : "indirect";
    ls_print(out, "{\n   %s-%016" PRIx64 "\n   Memcheck:Leak\n   match-leak-kinds: %s\n", kind,
             ls_stack_fingerprint(request->report, record.stack), kind);
    /* The stack begins at a wrapper here, but at malloc when the entry is used. */
    if (request->alloc_fns.count || request->fold)
        ls_write_text(out, "   ...\n");
    if (!write_frames(out, request->report, record.stack))
        ls_write_text(out,
                      "   # No caller has a name, so this entry may excuse other leaks too.\n");
    ls_write_text(out, "}\n");
}

static void write_record(const struct ls_request *request, struct ls_leak_record record,
                         struct ls_buffer *entry, struct ls_map *written)
{
    struct ls_amount amount = record.stack->totals[record.kind];
    if (!record.stack->depth) {
        ls_print(request->out, "\n# %" PRId64 " byte(s) have no stack that an entry could name.\n",
                 amount.bytes);
        return;
    }
    struct ls_output out;
    entry->bytes.count = 0;
    ls_output_to_buffer(&out, entry);
    write_entry(&out, request, record);
    if (ls_output_flush(&out))
        return;
    /* Entries have no lines in them, so one can serve several records. */
    uint64_t key = ls_hash_bytes(entry->bytes.items, entry->bytes.count, 0);
    if (ls_map_get(written, key) != LS_NONE)
        return;
    ls_map_put(written, request->arena, key, 0);
    ls_write_text(request->out, "\n");
    ls_write(request->out, entry->bytes.items, entry->bytes.count);
}

const char *ls_write_suppressions(const struct ls_request *request)
{
    ls_write_text(request->out, "# Known leaks, for 'leakscan run --suppressions FILE'.\n");
    LS_FOR_EACH (problem, &request->report->problems) {
        ls_write_text(request->out, "# The check was incomplete: ");
        ls_write_harmless(request->out, *problem);
        ls_write_text(request->out, "\n");
    }
    struct ls_leak_records records = ls_leak_records_of(request->report, request->arena);
    struct ls_buffer entry = {.arena = request->arena};
    struct ls_map written = {0};
    LS_FOR_EACH (record, &records)
        if (ls_leak_record_grew(*record))
            write_record(request, *record, &entry, &written);
    return NULL;
}
