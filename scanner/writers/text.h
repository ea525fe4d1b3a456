/* The text report of leaks. */
#ifndef LS_WRITERS_TEXT_H
#define LS_WRITERS_TEXT_H

#include "scanner/base/output.h"
#include "scanner/model/baseline.h"

/* Zeroed, it gives the plain report. */
struct ls_text_style {
    bool color;
    bool on_terminal;  /* A person reads it, so stacks need not have every line. */
    bool lsan_wording; /* LeakSanitizer's banner and summary, to the letter. */
    bool hide_summary, hide_records;
    bool show_suppressions;   /* Those that were used, and those that never matched. */
    bool quiet_when_clean;    /* A complete check without leaks prints nothing. */
    bool filtered;            /* Some stacks may have been left out. */
    uint64_t max_records;     /* 0 shows all. */
    const char *strip_prefix; /* Paths are shown from after this text on. May be NULL. */
    const char *source_root;  /* Where relative paths of sources start. May be NULL. */
    const char *frame_format; /* As LeakSanitizer's stack_trace_format. May be NULL or empty. */
    uint32_t dedup_frames; /* How many functions a DEDUP_TOKEN line names; with 0 there is none. */
    const struct ls_baseline_outcome *baseline; /* May be NULL. */
};

/* Writes the problems, the leak records, largest first, and the summary. A report with problems is
 * never called clean. `arena` is for scratch. */
void ls_write_leaks_text(struct ls_output *out, const struct ls_report *report,
                         const struct ls_text_style *style, struct ls_arena *arena);

#endif
