/* Frames in the forms that LeakSanitizer's users ask for. */
#ifndef LS_WRITERS_FRAME_FORMAT_H
#define LS_WRITERS_FRAME_FORMAT_H

#include "scanner/writers/text.h"

/* Whether every % in a stack_trace_format is followed by a letter that has a meaning. */
bool ls_frame_format_is_valid(const char *format);

/* Writes the frame's symbol number `symbol`, as line `number` of a stack. No newline. */
void ls_write_formatted_frame(struct ls_output *out, const char *format,
                              const struct ls_report *report, const struct ls_frame *frame,
                              uint32_t symbol, unsigned number, const struct ls_text_style *style);

/* The DEDUP_TOKEN line, if the style asks for one. */
void ls_write_dedup_token(struct ls_output *out, const struct ls_report *report,
                          const struct ls_stack *stack, const struct ls_text_style *style);

#endif
