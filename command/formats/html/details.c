/* What only some stacks have: a story, the commands that leaked, estimates, or a kind of block in
 * place of a stack. */
#include "command/analysis/cost.h"
#include "command/formats/html/page_writer.h"
#include "scanner/writers/estimate_text.h"
#include "scanner/writers/story_text.h"

enum { MOST_OBJECTS = 20 };

struct objects {
    LS_VECTOR(const struct ls_object *) first;
};

/* An event's stacks are not among the report's, so they are not in the tree. */
static void write_frames(struct ls_page *page, const char *key, struct ls_stack stack)
{
    struct ls_json *json = &page->json;
    ls_json_begin_object(json, key);
    ls_page_index(page, "hook", ls_page_hook(page, &stack));
    ls_json_begin_array(json, "places");
    for (uint32_t depth = ls_first_caller(page->report, &stack); depth < stack.depth; depth++)
        LS_FOR_EACH (place, &page->places.of_frame[stack.frames[depth]])
            ls_json_number(json, NULL, *place);
    if (stack.cut)
        ls_json_number(json, NULL, LS_PLACE_CUT);
    ls_json_end_array(json);
    ls_json_end_object(json);
}

static void write_story(struct ls_page *page, const struct ls_stack *stack)
{
    struct ls_json *json = &page->json;
    int64_t cancelled = 0;
    ls_json_begin_array(json, "events");
    for (uint32_t at = 0; at < stack->event_count; at++) {
        const struct ls_event *event = &stack->events[at];
        if (ls_event_is_cancelled(event)) {
            cancelled += event->count;
            continue;
        }
        ls_json_begin_object(json, NULL);
        ls_json_text(json, "kind", ls_event_kind_name(event->kind));
        ls_page_text(page, "title", ls_event_title(event, page->request->arena));
        ls_page_text(page, "remark", event->kind == LS_STORY_UNEXPLAINED ? "" : event->reason);
        write_frames(page, "frames", ls_event_stack(event));
        write_frames(page, "holder", ls_event_holder_stack(event));
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
    ls_json_number(json, "pairedChanges", cancelled);
}

static void write_leakers(struct ls_page *page, const struct ls_stack *stack)
{
    struct ls_json *json = &page->json;
    ls_json_begin_array(json, "leakers");
    LS_FOR_EACH (leaker, &stack->leakers) {
        ls_json_begin_object(json, NULL);
        ls_page_text(page, "command", leaker->command);
        ls_json_number(json, "processes", leaker->processes);
        ls_page_amount(page, "direct", leaker->direct);
        ls_page_amount(page, "indirect", leaker->indirect);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
}

static void write_estimate(struct ls_page *page, const char *key, struct ls_estimate estimate)
{
    if (!ls_estimate_is_shown(page->report, estimate))
        return;
    ls_json_begin_object(&page->json, key);
    ls_page_amount(page, "amount", estimate.amount);
    ls_page_amount(page, "error", ls_estimate_error(estimate));
    ls_json_end_object(&page->json);
}

static void write_kind(struct ls_page *page, const struct ls_stack *stack)
{
    struct ls_buffer buffer = {.arena = page->request->arena};
    struct ls_output out;
    ls_output_to_buffer(&out, &buffer);
    ls_write_kind(&out, page->report, stack, &(struct ls_text_style){0});
    ls_json_text(&page->json, "blocks", ls_collected_text(&out, &buffer));
    const struct ls_stack *like = ls_resembled_stack(page->report, stack);
    if (like)
        ls_json_number(&page->json, "resembles", like - page->report->stacks.items);
}

static void write_objects(struct ls_page *page, const struct objects *objects)
{
    struct ls_json *json = &page->json;
    ls_json_begin_array(json, "objects");
    LS_FOR_EACH (object, &objects->first) {
        ls_json_begin_object(json, NULL);
        ls_json_flag(json, "isDirect", (*object)->direct);
        ls_page_text(page, "contents", (*object)->contents);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
}

/* For each stack, the first blocks whose contents the user has asked for. */
static struct objects *objects_with_contents(const struct ls_report *report, struct ls_arena *arena)
{
    struct objects *objects = LS_MUST_NEW(arena, struct objects, report->stacks.count);
    LS_FOR_EACH (object, &report->objects)
        if (*object->contents && objects[object->stack].first.count < MOST_OBJECTS)
            LS_MUST_PUSH(arena, &objects[object->stack].first, object);
    return objects;
}

void ls_page_details(struct ls_page *page)
{
    const struct ls_report *report = page->report;
    const struct objects *objects = objects_with_contents(report, page->request->arena);
    ls_json_begin_array(&page->json, "details");
    for (uint32_t i = 0; i < report->stacks.count; i++) {
        const struct ls_stack *stack = &report->stacks.items[i];
        bool is_kind = ls_stack_is_kind(report, stack);
        if (!is_kind && !stack->event_count && !stack->leakers.count && !objects[i].first.count &&
            !report->is_sampled)
            continue;
        ls_json_begin_object(&page->json, NULL);
        ls_json_number(&page->json, "stack", i);
        if (is_kind)
            write_kind(page, stack);
        if (stack->event_count)
            write_story(page, stack);
        if (stack->leakers.count)
            write_leakers(page, stack);
        if (objects[i].first.count)
            write_objects(page, &objects[i]);
        write_estimate(page, "estimatedLeaks", stack->estimated_leaks);
        write_estimate(page, "estimatedLive", stack->estimated_live);
        ls_json_end_object(&page->json);
    }
    ls_json_end_array(&page->json);
}
