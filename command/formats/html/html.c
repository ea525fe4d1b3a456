/* Writes the page with the report's data in it. page/types.js describes that data. */
#include "command/formats/html/html.h"

#include <string.h>

#include "command/analysis/call_tree.h"
#include "command/analysis/holdings.h"
#include "command/formats/html/page.h"
#include "command/formats/html/page_writer.h"
#include "command/formats/html/sources.h"
#include "command/views/regions.h"
#include "command/views/views.h"

/* A sampled report has one more total than the model, and a metric for it. */
static const struct ls_metric estimated_metric = {.name = "estimated-live-bytes",
                                                  .summary =
                                                      "What the samples of each stack stand for.",
                                                  .totals = 1U << LS_TOTAL_COUNT};

static bool has_estimates(const struct ls_report *report)
{
    return report->is_sampled && !report->is_difference;
}

static void write_run(struct ls_page *page)
{
    const struct ls_report *report = page->report;
    struct ls_json *json = &page->json;
    ls_page_text(page, "program", report->program);
    ls_page_text(page, "command", report->command);
    ls_page_text(page, "allocator", report->allocator);
    ls_json_number(json, "pid", report->pid);
    ls_json_number(json, "unixTime", report->unix_time);
    ls_json_number(json, "milliseconds", report->milliseconds);
    ls_json_number(json, "processes", report->processes);
    if (report->areas.count || report->resident.count)
        ls_json_number(json, "residentSize", page->request->unfiltered_resident);
    ls_json_number(json, "peakSlack", report->peak_slack);
    ls_json_flag(json, "profiled", report->profiled);
    ls_json_flag(json, "timelineByBytes", ls_timeline_goes_by_bytes(report));
    ls_json_flag(json, "isDifference", report->is_difference);
    ls_json_flag(json, "isLowerBound", report->is_lower_bound);
    ls_json_flag(json, "isSampled", report->is_sampled);
    ls_json_flag(json, "onlyNew", report->only_new);
    ls_page_words(page, "problems",
                  (struct ls_words){report->problems.items, report->problems.count});
}

static void write_metric(struct ls_json *json, const struct ls_metric *metric)
{
    ls_json_begin_object(json, NULL);
    ls_json_text(json, "name", metric->name);
    ls_json_text(json, "summary", metric->summary);
    ls_json_number(json, "totals", metric->totals);
    ls_json_flag(json, "countsBlocks", metric->counts_blocks);
    ls_json_flag(json, "needsProfile", metric->needs_profile);
    ls_json_end_object(json);
}

static void write_request(struct ls_page *page)
{
    struct ls_json *json = &page->json;
    ls_json_text(json, "view", page->request->view->name);
    ls_json_text(json, "metric", page->request->metric->name);
    ls_page_words(page, "wrappers", page->request->alloc_fns);
    ls_page_words(page, "functionFilters", page->request->functions);
    ls_page_words(page, "moduleFilters", page->request->modules);
    ls_page_amount(page, "unfilteredLeaks", page->request->unfiltered_leaks);
    ls_page_words(page, "compared", page->request->compared);
    if (page->request->baseline) {
        ls_page_amount(page, "knownLeaks", page->request->baseline->known);
        ls_page_amount(page, "fixedLeaks", page->request->baseline->fixed);
    }
    ls_json_begin_array(json, "metrics");
    for (const struct ls_metric *metric = ls_metrics; metric->name; metric++)
        write_metric(json, metric);
    if (has_estimates(page->report))
        write_metric(json, &estimated_metric);
    ls_json_end_array(json);
}

static void write_places(struct ls_page *page)
{
    struct ls_json *json = &page->json;
    ls_json_begin_array(json, "functions");
    LS_FOR_EACH (function, &page->places.functions) {
        ls_json_begin_object(json, NULL);
        ls_json_text(json, "name", function->name);
        ls_json_text(json, "origin", function->origin);
        ls_json_flag(json, "hasSource", *function->file);
        ls_json_flag(json, "isOwn", function->owner == LS_PROGRAM_CODE);
        ls_json_flag(json, "inCxxLibrary", function->owner == LS_CXX_LIBRARY_CODE);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
    ls_json_begin_array(json, "places");
    LS_FOR_EACH (place, &page->places.places) {
        ls_json_number(json, NULL, place->function);
        ls_json_number(json, NULL, place->line);
    }
    ls_json_end_array(json);
    ls_json_begin_array(json, "excerpts");
    ls_write_excerpts(json, page->request, &page->places);
    ls_json_end_array(json);
}

/* Stacks share most of their callers, so they are written as one tree. Returns each stack's node.
 */
static uint32_t *write_tree(struct ls_page *page)
{
    struct ls_call_tree tree = {.arena = page->request->arena};
    for (uint32_t i = 0; i < page->report->stacks.count; i++) {
        struct ls_steps steps = ls_stack_places(&page->places, &page->report->stacks.items[i]);
        ls_call_tree_add(&tree, (struct ls_path){.steps = steps, .stack = i}, true);
    }
    uint32_t *nodes = LS_MUST_NEW(tree.arena, uint32_t, page->report->stacks.count);
    uint32_t count = 0;
    size_t depth = 0;
    ls_json_begin_array(&page->json, "tree");
    for (struct ls_node node; ls_call_tree_next(&tree, &node); count++) {
        if (!node.depth)
            continue;
        if (node.depth <= depth)
            ls_json_number(&page->json, NULL, -(int64_t)(depth - node.depth + 1));
        ls_json_number(&page->json, NULL, node.step);
        depth = node.depth;
        for (size_t i = 0; i < node.ending; i++)
            nodes[node.paths[i].stack] = count;
    }
    ls_json_end_array(&page->json);
    return nodes;
}

static void write_totals(struct ls_page *page, const struct ls_stack *stack)
{
    struct ls_amount totals[LS_TOTAL_COUNT + 1] = {0};
    memcpy(totals, stack->totals, sizeof stack->totals);
    if (has_estimates(page->report))
        totals[LS_TOTAL_COUNT] = stack->estimated_live.amount;
    size_t count = LS_COUNT_OF(totals);
    while (count && !ls_amount_present(totals[count - 1]))
        count--;
    for (size_t i = 0; i < count; i++) {
        ls_json_number(&page->json, NULL, totals[i].bytes);
        ls_json_number(&page->json, NULL, totals[i].blocks);
    }
}

static void write_stacks(struct ls_page *page)
{
    struct ls_json *json = &page->json;
    const uint32_t *node = write_tree(page);
#define TOTAL_KEY(constant, key, needs_profile) key,
    const char *keys[] = {LS_TOTALS(TOTAL_KEY)};
    ls_page_words(page, "totals", (struct ls_words){keys, LS_TOTAL_COUNT});
    ls_json_begin_array(json, "stacks");
    LS_FOR_EACH (stack, &page->report->stacks) {
        ls_json_begin_array(json, NULL);
        ls_json_number(json, NULL, *node++);
        ls_page_index(page, NULL, ls_page_hook(page, stack));
        ls_json_number(json, NULL, page->own_lines[stack - page->report->stacks.items]);
        write_totals(page, stack);
        ls_json_end_array(json);
    }
    ls_json_end_array(json);
}

static void write_holding(struct ls_page *page, const struct ls_holding *holding)
{
    struct ls_json *json = &page->json;
    ls_json_begin_object(json, NULL);
    ls_json_text(json, "title", holding->title);
    ls_json_text(json, "sharer", holding->sharer);
    ls_json_flag(json, "isLeak", holding->root->kind == LS_ROOT_LEAK);
    ls_page_index(page, "stack", holding->root->stack);
    ls_page_amount(page, "alone", holding->alone);
    ls_page_amount(page, "shared", holding->shared);
    ls_json_number(json, "cycleBlocks", (int64_t)holding->root->cycle_blocks);
    ls_json_begin_array(json, "cycle");
    for (uint32_t i = 0; i < holding->root->cycle_length; i++)
        ls_json_number(json, NULL, holding->root->cycle[i]);
    ls_json_end_array(json);
    ls_json_begin_array(json, "steps");
    LS_FOR_EACH (step, &holding->steps) {
        ls_json_begin_object(json, NULL);
        ls_json_number(json, "stack", step->holder->stack);
        ls_json_number(json, "depth", step->depth);
        ls_json_flag(json, "linked", step->holder->linked);
        ls_page_amount(page, "alone", step->holder->alone);
        ls_page_amount(page, "shared", step->holder->shared);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
    ls_json_end_object(json);
}

static void write_table(struct ls_page *page, struct ls_columns *table)
{
    ls_json_begin_object(&page->json, NULL);
    ls_json_text(&page->json, "title", table->title);
    ls_json_text(&page->json, "bar", table->bar ? table->bar : "");
    ls_page_words(page, "headings", (struct ls_words){table->headings, ls_columns_count(table)});
    ls_page_words(page, "cells", (struct ls_words){table->cells.items, table->cells.count});
    ls_json_end_object(&page->json);
}

const char *ls_write_html(const struct ls_request *request)
{
    struct ls_page page = {{.out = request->out, .lined_depth = 1},
                           request,
                           request->report,
                           ls_places_of(request->report, request->arena),
                           LS_MUST_NEW(request->arena, uint32_t, request->report->stacks.count)};
    for (size_t i = 0; i < page.report->stacks.count; i++)
        page.own_lines[i] = ls_stack_own_line(&page.places, &page.report->stacks.items[i]);
    struct ls_holdings holdings = ls_holdings_of(&page.places, ls_metric_named("live-bytes"));
    struct ls_region_tables regions = ls_region_tables(request);

    ls_write_text(request->out, ls_page_before_data);
    ls_json_begin_object(&page.json, NULL);
    write_run(&page);
    write_request(&page);
    write_places(&page);
    write_stacks(&page);
    ls_page_details(&page);
    ls_page_resident(&page);
    ls_page_timeline(&page);
    ls_json_begin_array(&page.json, "holdings");
    LS_FOR_EACH (holding, &holdings)
        write_holding(&page, holding);
    ls_json_end_array(&page.json);
    ls_json_begin_array(&page.json, "regions");
    for (size_t i = 0; i < LS_COUNT_OF(regions.items); i++)
        if (regions.items[i].cells.count)
            write_table(&page, &regions.items[i]);
    ls_json_end_array(&page.json);
    ls_json_end_object(&page.json);
    ls_write_text(request->out, ls_page_after_data);
    return NULL;
}
