#include "command/cli/writers.h"

#include "command/formats/exports.h"
#include "command/formats/findings.h"
#include "command/formats/html/html.h"
#include "command/views/views.h"
#include "scanner/writers/text.h"

static const char *write_leaks(const struct ls_request *request)
{
    struct ls_text_style style = ls_request_style(request);
    ls_write_leaks_text(request->out, request->report, &style, request->arena);
    return NULL;
}

static const char *write_view(const struct ls_request *request, ls_writer_fn *write)
{
    const char *refusal = request->view->refusal ? request->view->refusal(request) : NULL;
    return refusal ? refusal : write(request);
}

static const char *write_view_as_text(const struct ls_request *request)
{
    return write_view(request, request->view->write_text);
}

static const char *write_view_as_json(const struct ls_request *request)
{
    return write_view(request, ls_write_json);
}

const struct ls_view ls_views[] = {
    {"leaks", "Leaked blocks, by the stack that allocated them.", write_leaks, false, NULL},
    {"sites", "Every stack in full, with its figures.", ls_write_sites, false, NULL},
    {"lines", "Figures by the source line that called the allocator.", ls_write_lines, false, NULL},
    {"tree", "The heap as a call tree, and by function.", ls_write_tree, false, NULL},
    {"timeline", "A graph of the heap over the run. Needs --profile.", ls_write_timeline, true,
     ls_timeline_refusal},
    {"holders", "Live memory by the root that keeps it, and leaks.", ls_write_holders, false,
     ls_holders_refusal},
    {"regions", "Where the process's memory is, and the sizes of blocks.", ls_write_regions, false,
     NULL},
    {"resident", "All resident memory, heap or not, by its cause.", ls_write_resident, false,
     ls_resident_refusal},
    {0},
};

const struct ls_format ls_formats[] = {
    {"text", "The chosen view, for people.", write_view_as_text, false},
    {"json", "The chosen view, for scripts.", write_view_as_json, false},
    {"sarif", "The leaks, for code scanning.", ls_write_sarif, false},
    {"junit", "The leaks as failed tests, for a CI server.", ls_write_junit, false},
    {"suppressions", "Entries that excuse these leaks in later runs.", ls_write_suppressions,
     false},
    {"html", "One self-contained page with every view.", ls_write_html, false},
    {"massif", "For ms_print and massif-visualizer.", ls_write_massif, false},
    {"callgrind", "For callgrind_annotate and KCachegrind.", ls_write_callgrind, false},
    {"pprof", "A gzipped profile for pprof.", ls_write_pprof, true},
    {"folded", "Folded stacks for flamegraph.pl.", ls_write_folded, false},
    {0},
};
