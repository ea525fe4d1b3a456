/* A report's stacks as functions and source lines. Inlined calls are unfolded, and addresses on one
 * line become one place. Every text here is printable: valid UTF-8 without control characters. */
#ifndef LS_COMMAND_ANALYSIS_PLACES_H
#define LS_COMMAND_ANALYSIS_PLACES_H

#include "command/base/must.h"
#include "scanner/base/output.h"
#include "scanner/model/model.h"
#include "scanner/names/owner.h"

struct ls_function {
    const char *name; /* Never empty: code without a name is called MODULE+OFFSET. */
    const char *linkage, *file;
    const char *origin; /* The file, or else the module, or else "". */
    uint32_t module;    /* The first that it was seen in, or LS_NONE. */
    enum ls_code_owner owner;
};

struct ls_code_place {
    uint32_t function, line;
    const char *label; /* "FUNCTION FILE:LINE", as far as those are known. */
};

/* Indexes of places or of functions. */
struct ls_steps {
    uint32_t *items;
    size_t count;
};

/* Two places, and functions, stand for no code: the callers that a cut stack lost, and the caller
 * of a stack that has none. */
enum { LS_PLACE_CUT, LS_PLACE_UNKNOWN, LS_FIRST_REAL_PLACE };

struct ls_places {
    const struct ls_report *report;
    struct ls_arena *arena;
    LS_VECTOR(struct ls_function) functions;
    LS_VECTOR(struct ls_code_place) places;
    struct ls_steps *of_frame; /* For each frame at least one place, innermost first. */
    uint32_t *scratch;
};

struct ls_places ls_places_of(const struct ls_report *report, struct ls_arena *arena);

/* The index in `stack->frames` of the caller of leakscan's hook. */
uint32_t ls_first_caller(const struct ls_report *report, const struct ls_stack *stack);

/* A stack's places, innermost first, without the hook: the first is charged with the self cost.
 * There is at least one. They last until the next call. */
struct ls_steps ls_stack_places(const struct ls_places *places, const struct ls_stack *stack);

/* Only the first of them: the line that called the allocator. */
uint32_t ls_stack_line(const struct ls_places *places, const struct ls_stack *stack);

/* The first of the program's own. If it has none, the first outside the C++ library. */
uint32_t ls_stack_own_line(const struct ls_places *places, const struct ls_stack *stack);

/* A stack on one line, as "PLACE < CALLER < CALLER". So that it reaches the program's own code, the
 * C++ library is left out, and of another system library all but the function that allocated. */
const char *ls_stack_label(const struct ls_places *places, uint32_t stack, size_t most_places);

/* "MODULE+OFFSET", which stands for the name of a frame that has none. */
const char *ls_address_name(const struct ls_report *report, const struct ls_frame *frame,
                            struct ls_arena *arena);

/* Ends an output to `buffer`, and gives what was written. */
const char *ls_collected_text(struct ls_output *out, struct ls_buffer *buffer);

/* A printable form of any text. */
const char *ls_printable(struct ls_arena *arena, const char *text);

/* Printable text with `stand_in` for each `separator`, for formats that have no escapes. */
const char *ls_without(struct ls_arena *arena, const char *text, char separator,
                       const char *stand_in);

#endif
