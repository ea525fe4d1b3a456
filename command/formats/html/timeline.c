/* The timeline's samples. Every stack of every sample would dwarf the rest of the page, so a sample
 * keeps its largest lines, and each of those its largest stacks. */
#include "command/analysis/cost.h"
#include "command/formats/html/page_writer.h"

enum { MOST_LINES = 50, MOST_STACKS_OF_A_LINE = 5 };

struct ranking {
    struct ls_ranked *items;
    size_t count;
};

static struct ranking empty_ranking(size_t count, struct ls_arena *arena)
{
    struct ranking ranking = {LS_MUST_NEW(arena, struct ls_ranked, count), count};
    for (uint32_t i = 0; i < count; i++)
        ranking.items[i].index = i;
    return ranking;
}

static void write_line(struct ls_page *page, const struct ls_ranked *line, struct ranking stacks)
{
    struct ls_json *json = &page->json;
    ls_json_begin_object(json, NULL);
    ls_json_number(json, "place", line->index);
    ls_page_amount(page, "amount", line->cost.amount);
    ls_json_begin_array(json, "stacks");
    for (size_t at = 0, written = 0; at < stacks.count && written < MOST_STACKS_OF_A_LINE; at++) {
        if (page->own_lines[stacks.items[at].index] != line->index)
            continue;
        ls_json_begin_object(json, NULL);
        ls_json_number(json, "stack", stacks.items[at].index);
        ls_page_amount(page, "amount", stacks.items[at].cost.amount);
        ls_json_end_object(json);
        written++;
    }
    ls_json_end_array(json);
    ls_json_end_object(json);
}

static void write_largest_lines(struct ls_page *page, const struct ls_sample *sample)
{
    const struct ls_metric *live = ls_metric_named("live-bytes");
    struct ls_arena scratch = {0};
    struct ranking stacks = empty_ranking(page->report->stacks.count, &scratch);
    struct ranking lines = empty_ranking(page->places.places.count, &scratch);
    LS_FOR_EACH (entry, &sample->stacks) {
        struct ls_cost cost = ls_cost_of(live, entry->live);
        ls_cost_add(&stacks.items[entry->stack].cost, cost);
        ls_cost_add(&lines.items[page->own_lines[entry->stack]].cost, cost);
    }
    stacks.count = ls_rank(stacks.items, stacks.count);
    lines.count = ls_min(ls_rank(lines.items, lines.count), MOST_LINES);
    LS_FOR_EACH (line, &lines)
        write_line(page, line, stacks);
    ls_arena_release(&scratch);
}

static void write_sample(struct ls_page *page, const struct ls_sample *sample)
{
    struct ls_json *json = &page->json;
    ls_json_begin_object(json, NULL);
    ls_json_number(json, "milliseconds", sample->milliseconds);
    ls_json_number(json, "allocated", sample->allocated_bytes);
    ls_page_amount(page, "useful", sample->useful);
    ls_json_number(json, "overhead", sample->overhead);
    ls_json_number(json, "stackBytes", sample->stack_bytes);
    ls_json_number(json, "resident", sample->resident);
    ls_json_flag(json, "peak", sample->peak);
    ls_json_flag(json, "detailed", sample->detailed);
    ls_json_begin_array(json, "lines");
    if (sample->stacks.count)
        write_largest_lines(page, sample);
    ls_json_end_array(json);
    ls_json_end_object(json);
}

void ls_page_timeline(struct ls_page *page)
{
    ls_json_begin_array(&page->json, "timeline");
    LS_FOR_EACH (sample, &page->report->timeline)
        write_sample(page, sample);
    ls_json_end_array(&page->json);
}
