#include "command/formats/sarif/parts.h"

#include <stdio.h>
#include <string.h>

#include "command/base/must.h"
#include "scanner/names/function_names.h"
#include "scanner/writers/story_text.h"

#define ROOT_ID "SRCROOT"

/* GitHub's limit for one result is ten times this. */
enum { MOST_FLOW_STEPS = 1000 };

static void append(struct ls_sarif *writer, const char *text)
{
    for (; *text; text++)
        LS_MUST_PUSH(writer->arena, &writer->text, *text);
}

static void write_appended(struct ls_sarif *writer, const char *key)
{
    LS_MUST_PUSH(writer->arena, &writer->text, '\0');
    ls_json_text(&writer->json, key, writer->text.items);
    writer->text.count = 0;
}

static void write_uri(struct ls_sarif *writer, const char *path)
{
    append(writer, *path == '/' ? "file://" : "");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++) {
        bool plain = (*at >= 'a' && *at <= 'z') || (*at >= 'A' && *at <= 'Z') ||
                     (*at >= '0' && *at <= '9') || strchr("/-._~", *at);
        char code[4];
        snprintf(code, sizeof code, plain ? "%c" : "%%%02X", *at);
        append(writer, code);
    }
    write_appended(writer, "uri");
}

/* In a message, braces mark placeholders and brackets mark links. */
void ls_sarif_message(struct ls_sarif *writer, const char *key, const char *text)
{
    ls_json_begin_object(&writer->json, key);
    for (; *text; text++) {
        if (strchr("{}[]\\", *text))
            LS_MUST_PUSH(writer->arena, &writer->text, strchr("{}", *text) ? *text : (char)'\\');
        LS_MUST_PUSH(writer->arena, &writer->text, *text);
    }
    write_appended(writer, "text");
    ls_json_end_object(&writer->json);
}

void ls_sarif_root(struct ls_sarif *writer)
{
    ls_json_begin_object(&writer->json, "originalUriBaseIds");
    ls_json_begin_object(&writer->json, ROOT_ID);
    write_uri(writer, writer->sources.root);
    ls_json_end_object(&writer->json);
    ls_json_end_object(&writer->json);
}

static struct ls_sarif_call call_at(const struct ls_sarif *writer, uint32_t index,
                                    uint32_t position)
{
    static const struct ls_symbol unnamed = {"", "", "", 0};
    const struct ls_frame *frame = &writer->report->frames.items[index];
    return (struct ls_sarif_call){
        frame, position < frame->symbol_count ? &frame->symbols[position] : &unnamed,
        &writer->sources.of_frame[index][position]};
}

static uint32_t calls_in(const struct ls_sarif *writer, uint32_t frame)
{
    return (uint32_t)ls_max(writer->report->frames.items[frame].symbol_count, 1);
}

struct ls_sarif_call ls_sarif_own_call(const struct ls_sarif *writer, const struct ls_stack *stack)
{
    struct ls_sarif_call best = {0};
    for (uint32_t depth = 0; depth < stack->depth; depth++) {
        for (uint32_t at = 0; at < calls_in(writer, stack->frames[depth]); at++) {
            struct ls_sarif_call call = call_at(writer, stack->frames[depth], at);
            if (!best.frame || call.source->ownership > best.source->ownership)
                best = call;
        }
    }
    return best;
}

static void write_physical_location(struct ls_sarif *writer, struct ls_sarif_call call)
{
    struct ls_json *json = &writer->json;
    ls_json_begin_object(json, "physicalLocation");
    ls_json_begin_object(json, "artifactLocation");
    write_uri(writer, call.source->path);
    if (*call.source->path != '/')
        ls_json_text(json, "uriBaseId", ROOT_ID);
    ls_json_end_object(json);
    if (call.source->is_module && call.frame->offset <= INT64_MAX) {
        ls_json_begin_object(json, "address");
        ls_json_number(json, "absoluteAddress", (int64_t)call.frame->offset);
        ls_json_end_object(json);
    } else if (!call.source->is_module && call.symbol->line) {
        ls_json_begin_object(json, "region");
        ls_json_number(json, "startLine", call.symbol->line);
        ls_json_end_object(json);
    }
    ls_json_end_object(json);
}

static void write_whereabouts(struct ls_sarif *writer, struct ls_sarif_call call, bool physical)
{
    struct ls_json *json = &writer->json;
    if (physical && *call.source->path)
        write_physical_location(writer, call);
    if (*call.symbol->function) {
        ls_json_begin_array(json, "logicalLocations");
        ls_json_begin_object(json, NULL);
        ls_json_text(json, "fullyQualifiedName", call.symbol->function);
        ls_json_text(json, "kind", "function");
        ls_json_end_object(json);
        ls_json_end_array(json);
    }
}

static void write_placed(struct ls_sarif *writer, struct ls_sarif_call call)
{
    if (call.frame && *call.source->path) {
        write_whereabouts(writer, call, true);
        return;
    }
    const char *program = *writer->report->program ? writer->report->program : "unknown";
    size_t root_length = strlen(writer->sources.root);
    if (!strncmp(program, writer->sources.root, root_length))
        program += root_length;
    struct ls_symbol symbol = {call.frame ? call.symbol->function : "", "", "", 0};
    write_whereabouts(
        writer, (struct ls_sarif_call){call.frame, &symbol, &(struct ls_source){.path = program}},
        true);
}

void ls_sarif_place(struct ls_sarif *writer, const char *key, struct ls_sarif_call call)
{
    ls_json_begin_object(&writer->json, key);
    write_placed(writer, call);
    ls_json_end_object(&writer->json);
}

/* Files outside the root would be dead links in a viewer, so their frames have names only. */
void ls_sarif_stack(struct ls_sarif *writer, const struct ls_stack *stack)
{
    struct ls_json *json = &writer->json;
    ls_json_begin_array(json, "stacks");
    ls_json_begin_object(json, NULL);
    ls_sarif_message(writer, "message",
                     stack->cut ? "Allocated from (outer frames were cut)" : "Allocated from");
    ls_json_begin_array(json, "frames");
    for (uint32_t depth = 0; depth < stack->depth; depth++) {
        for (uint32_t at = 0; at < calls_in(writer, stack->frames[depth]); at++) {
            struct ls_sarif_call call = call_at(writer, stack->frames[depth], at);
            ls_json_begin_object(json, NULL);
            ls_json_begin_object(json, "location");
            write_whereabouts(writer, call, *call.source->path != '/');
            ls_json_end_object(json);
            if (call.frame->module != LS_NONE)
                ls_json_text(json, "module",
                             ls_file_name(writer->report->modules.items[call.frame->module].path));
            ls_json_end_object(json);
        }
    }
    ls_json_end_array(json);
    ls_json_end_object(json);
    ls_json_end_array(json);
}

static void write_step(struct ls_sarif *writer, struct ls_sarif_call call, const char *message)
{
    struct ls_json *json = &writer->json;
    ls_json_begin_object(json, NULL);
    ls_json_begin_object(json, "location");
    write_placed(writer, call);
    if (!message)
        message =
            call.frame && *call.symbol->function ? call.symbol->function : "code without a name";
    ls_sarif_message(writer, "message", message);
    ls_json_end_object(json);
    ls_json_end_object(json);
}

/* The frames that an event shares with others of its kind are a helper's, such as retain(). */
static struct ls_sarif_call call_of_event(const struct ls_sarif *writer,
                                          const struct ls_stack *leak, const struct ls_event *event)
{
    struct ls_stack stack = ls_event_stack(event), outer = stack;
    for (const struct ls_event *other = leak->events; other < leak->events + leak->event_count;
         other++) {
        uint32_t shared = 0;
        while (other != event && other->kind == event->kind &&
               shared < ls_min(other->depth, stack.depth) &&
               other->frames[shared] == stack.frames[shared])
            shared++;
        /* Whichever stack parts first shows where the helper ends. */
        if (shared && (outer.depth == stack.depth || stack.depth - shared > outer.depth))
            outer =
                (struct ls_stack){.frames = stack.frames + shared, .depth = stack.depth - shared};
    }
    struct ls_sarif_call call = ls_sarif_own_call(writer, outer.depth ? &outer : &stack);
    struct ls_sarif_call inner = ls_sarif_own_call(writer, &stack);
    return call.frame && call.source->ownership < inner.source->ownership ? inner : call;
}

/* The flow ends on a story's first event, which is the likeliest place of the fault. */
static void write_story(struct ls_sarif *writer, const struct ls_stack *leak)
{
    for (uint32_t at = (uint32_t)ls_min(leak->event_count, MOST_FLOW_STEPS); at--;) {
        const struct ls_event *event = &leak->events[at];
        if (event->depth && !ls_event_is_cancelled(event))
            write_step(
                writer, call_of_event(writer, leak, event),
                ls_arena_format(writer->arena, "%s here", ls_event_title(event, writer->arena)));
    }
}

void ls_sarif_code_flow(struct ls_sarif *writer, const struct ls_stack *stack, bool with_story)
{
    struct ls_json *json = &writer->json;
    ls_json_begin_array(json, "codeFlows");
    ls_json_begin_object(json, NULL);
    ls_json_begin_array(json, "threadFlows");
    ls_json_begin_object(json, NULL);
    ls_json_begin_array(json, "locations");
    size_t steps = 0;
    for (uint32_t depth = (uint32_t)ls_min(stack->depth, MOST_FLOW_STEPS); depth-- > 0;) {
        for (uint32_t at = calls_in(writer, stack->frames[depth]);
             at-- > 0 && steps < MOST_FLOW_STEPS;) {
            struct ls_sarif_call call = call_at(writer, stack->frames[depth], at);
            if (call.source->ownership == LS_CODE_OWN) {
                write_step(writer, call, NULL);
                steps++;
            }
        }
    }
    /* A flow may not be empty. */
    if (!steps)
        write_step(writer, ls_sarif_own_call(writer, stack), NULL);
    if (with_story)
        write_story(writer, stack);
    ls_json_end_array(json);
    ls_json_end_object(json);
    ls_json_end_array(json);
    ls_json_end_object(json);
    ls_json_end_array(json);
}
