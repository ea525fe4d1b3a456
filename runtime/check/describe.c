/* The answer to leakscan_describe(), for someone in a debugger. */
#include <inttypes.h>

#include "runtime/check/job.h"
#include "runtime/output/destination.h"
#include "scanner/names/function_names.h"
#include "scanner/writers/stack_text.h"

enum { LONGEST_CHAIN = 12 };

static void write_root(struct ls_output *out, const struct ls_report *report,
                       const struct ls_root *root, const struct ls_text_style *style)
{
#define KIND_NAME(constant, key) key,
    static const char *const kinds[] = {LS_ROOT_KINDS(KIND_NAME)};
    if (root->kind != LS_ROOT_OTHER)
        ls_print(out, "%s%s", kinds[root->kind], *root->name ? " " : "");
    ls_write_harmless(out, root->name);
    if (root->module != LS_NONE) {
        ls_write_text(out, " in ");
        ls_write_harmless(out, ls_file_name(report->modules.items[root->module].path));
    }
    if (root->thread)
        ls_print(out, " of thread %" PRIu64, root->thread);
    /* Frames beyond the one that a debugger makes for its call cannot be told apart. */
    if (root->frame != LS_NONE && report->frames.items[root->frame].module != LS_NONE) {
        const struct ls_frame *frame = &report->frames.items[root->frame];
        ls_write_text(out, ", in the frame of ");
        ls_write_place(out, report, frame, frame->symbol_count ? frame->symbol_count - 1 : 0,
                       style);
    }
    ls_write_text(out, "\n");
}

/* Blocks of one stack share a step, so the chain is that of the first such block to be reached. */
static void write_holders(struct ls_output *out, const struct ls_report *report,
                          const struct ls_holder *holder, const struct ls_text_style *style)
{
    ls_write_text(out, "It is held by: ");
    write_root(out, report, &report->roots.items[holder->root], style);
    if (holder->linked)
        ls_write_text(out, "  perhaps through other blocks from the same stack\n");
    for (unsigned steps = 0; holder->parent != LS_NONE && steps < LONGEST_CHAIN; steps++) {
        holder = &report->holders.items[holder->parent];
        const struct ls_stack *stack = &report->stacks.items[holder->stack];
        ls_print(out, "  %s a block from ", steps ? "which is reached through" : "through");
        if (stack->depth)
            ls_write_place(out, report, &report->frames.items[stack->frames[stack->depth > 1]], 0,
                           style);
        ls_write_text(out, "\n");
    }
    if (holder->parent != LS_NONE)
        ls_write_text(out, "  and further blocks\n");
}

void ls_job_describe_block(struct ls_job *job)
{
    const struct ls_report *report = &job->report;
    const struct ls_asked_block *block = &job->findings.asked;
    struct ls_text_style style = ls_report_style(job->output_fd);
    uintptr_t asked = job->request->asked;
    struct ls_output out;
    if (!ls_is_report_descriptor(job->output_fd))
        return;
    ls_output_to_fd(&out, job->output_fd);
    LS_FOR_EACH (problem, &report->problems) {
        ls_write_text(&out, "leakscan: incomplete check: ");
        ls_write_harmless(&out, *problem);
        ls_write_text(&out, "\n");
    }
    if (block->address) {
        ls_print(&out,
                 "0x%" PRIxPTR " is %" PRIuPTR " byte(s) into a block of %" PRIu64
                 ", allocated from:\n",
                 asked, asked - block->address, block->size);
        ls_write_stack(&out, report, &report->stacks.items[block->stack], &style);
        if (block->holder == LS_NONE)
            ls_write_text(&out, "No root reaches it: it has leaked.\n");
        else
            write_holders(&out, report, &report->holders.items[block->holder], &style);
    } else if (!report->problems.count) {
        ls_print(&out, "0x%" PRIxPTR " is in no live block.\n", asked);
    }
    ls_output_flush(&out);
}
