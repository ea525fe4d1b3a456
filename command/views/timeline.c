/* The timeline view: the heap over the run as a graph, and every sample behind it. */
#include <inttypes.h>
#include <string.h>

#include "command/analysis/columns.h"
#include "command/analysis/cost.h"
#include "command/views/views.h"

enum { HEIGHT = 16, LEAST_WIDTH = 20, MOST_WIDTH = 120, SHORTEST_TIMED_RUN_MS = 50 };

struct column {
    double useful, total;
    bool peak;
};

struct graph {
    struct column columns[MOST_WIDTH];
    int width, margin;
    int64_t top, end;
};

bool ls_timeline_goes_by_bytes(const struct ls_report *report)
{
    size_t count = report->timeline.count;
    return report->timeline_by_bytes ||
           (count && report->timeline.items[count - 1].milliseconds < SHORTEST_TIMED_RUN_MS);
}

static int64_t clock_of(const struct ls_report *report, const struct ls_sample *sample)
{
    return ls_timeline_goes_by_bytes(report) ? sample->allocated_bytes : sample->milliseconds;
}

static int column_of(const struct graph *graph, int64_t time)
{
    return time <= 0 ? 0 : (int)((double)time / (double)graph->end * (graph->width - 1));
}

/* A column shows its largest sample. One without samples lies on the line between its neighbours.
 */
static void plot(struct graph *graph, const struct ls_report *report)
{
    struct column last = {0};
    int last_x = MOST_WIDTH;
    LS_FOR_EACH (sample, &report->timeline) {
        int x = column_of(graph, clock_of(report, sample));
        struct column next = {(double)sample->useful.bytes,
                              (double)(sample->useful.bytes + sample->overhead), sample->peak};
        for (int between = last_x + 1; between < x; between++) {
            double part = (double)(between - last_x) / (x - last_x);
            graph->columns[between].useful = last.useful + part * (next.useful - last.useful);
            graph->columns[between].total = last.total + part * (next.total - last.total);
        }
        struct column *column = &graph->columns[x];
        if (next.peak || (!column->peak && next.total > column->total))
            *column = next;
        last = next;
        last_x = x;
    }
}

static char mark(const struct column *column, double level, bool bottom)
{
    /* However small, a heap that is not empty shows. */
    if (bottom ? column->total <= 0 : column->total < level)
        return ' ';
    if (column->peak)
        return '#';
    return bottom || column->useful >= level ? ':' : '.';
}

static void write_row(struct ls_output *out, const struct graph *graph, int row)
{
    char text[MOST_WIDTH], label[24] = "";
    int length = 0;
    for (int x = 0; x < graph->width; x++) {
        text[x] = mark(&graph->columns[x], (double)graph->top * (row - 0.5) / HEIGHT, row == 1);
        if (text[x] != ' ')
            length = x + 1;
    }
    if (row == HEIGHT || row == HEIGHT / 2)
        ls_format(label, sizeof label, "%" PRId64, row == HEIGHT ? graph->top : graph->top / 2);
    ls_print(out, "%*s |%.*s\n", graph->margin, label, length, text);
}

static void write_graph(const struct ls_request *request)
{
    const struct ls_report *report = request->report;
    struct ls_output *out = request->out;
    struct graph graph = {0};
    LS_FOR_EACH (sample, &report->timeline) {
        if (sample->useful.bytes + sample->overhead > graph.top)
            graph.top = sample->useful.bytes + sample->overhead;
        if (clock_of(report, sample) > graph.end)
            graph.end = clock_of(report, sample);
    }
    graph.margin = (int)ls_max(ls_format(NULL, 0, "%" PRId64, graph.top), strlen("bytes"));
    unsigned frame = (unsigned)graph.margin + 3;
    graph.width = (int)ls_min(ls_max(request->width, LEAST_WIDTH + frame) - frame, MOST_WIDTH);
    plot(&graph, report);

    ls_print(out, "\n%*s\n", graph.margin, "bytes");
    for (int row = HEIGHT; row > 0; row--)
        write_row(out, &graph, row);
    ls_print(out, "%*s +", graph.margin, "0");
    for (int x = 0; x < graph.width; x++)
        ls_write_text(out, graph.columns[x].peak ? "^" : "-");
    const char *end = ls_arena_format(request->arena, "%" PRId64 " %s", graph.end,
                                      ls_timeline_goes_by_bytes(report) ? "bytes allocated" : "ms");
    ls_print(out, "\n%*s  0 %*s\n", graph.margin, "", graph.width - 2, end);
    ls_print(out, "%*s  : asked for   . overhead   # peak\n", graph.margin, "");
}

static void add_plain(struct ls_columns *table, int64_t value)
{
    ls_columns_text(table, ls_arena_format(table->request->arena, "%" PRId64, value));
}

static void write_samples(const struct ls_request *request)
{
    struct ls_columns table = {request, .headings = {"MS", "ALLOCATED", "HEAP", "BLOCKS",
                                                     "OVERHEAD", "STACKS", "RESIDENT", ""}};
    LS_FOR_EACH (sample, &request->report->timeline) {
        const int64_t figures[] = {sample->milliseconds, sample->allocated_bytes,
                                   sample->useful.bytes, sample->useful.blocks,
                                   sample->overhead,     sample->stack_bytes,
                                   sample->resident};
        for (size_t i = 0; i < LS_COUNT_OF(figures); i++)
            add_plain(&table, figures[i]);
        ls_columns_text(&table, sample->peak ? "peak" : "");
    }
    ls_columns_write(&table);
}

const char *ls_timeline_refusal(const struct ls_request *request)
{
    if (request->report->timeline.count)
        return NULL;
    return request->report->profiled
               ? "merge and diff leave timelines out, since each belongs to one run: ask for that "
                 "of a single snapshot, or for --view sites --metric peak-bytes"
               : "this snapshot has no timeline: record one with `leakscan run --profile`";
}

const char *ls_write_timeline(const struct ls_request *request)
{
    const struct ls_report *report = request->report;
    ls_write_title(request, "The heap over time");
    LS_FOR_EACH (sample, &report->timeline)
        if (sample->peak)
            ls_print(request->out,
                     "Peak: %" PRId64 " byte(s) in %" PRId64 " block(s), after %" PRId64
                     " ms and %" PRId64 " byte(s) allocated\n",
                     sample->useful.bytes, sample->useful.blocks, sample->milliseconds,
                     sample->allocated_bytes);
    ls_write_peak_slack(request);
    write_graph(request);
    write_samples(request);
    return NULL;
}
