/* Names, frames and stacks as text for a terminal or a log. */
#ifndef LS_WRITERS_STACK_TEXT_H
#define LS_WRITERS_STACK_TEXT_H

#include "scanner/writers/text.h"

/* Writes text that came from a program or a file. Control characters and bytes that are not UTF-8
 * are spelled \xNN, and the text cannot pass for the head of a leak record. */
void ls_write_harmless(struct ls_output *out, const char *text);

/* The same for a path, from after the style's prefix on. */
void ls_write_path(struct ls_output *out, const char *path, const struct ls_text_style *style);

/* The frame's symbol of that number, or one in which nothing is known. */
const struct ls_symbol *ls_symbol_of(const struct ls_frame *frame, uint32_t symbol);

/* "FUNCTION FILE:LINE" for the frame's symbol number `symbol`, or as much of it as is known, with
 * the module and offset in place of a file. A frame without symbols takes 0. No newline. */
void ls_write_place(struct ls_output *out, const struct ls_report *report,
                    const struct ls_frame *frame, uint32_t symbol,
                    const struct ls_text_style *style);

/* "of type NAME" or the like, for a stack that is a kind of block. No newline. */
void ls_write_kind(struct ls_output *out, const struct ls_report *report,
                   const struct ls_stack *stack, const struct ls_text_style *style);

/* One numbered line of a stack. No newline. */
void ls_write_frame(struct ls_output *out, const struct ls_report *report,
                    const struct ls_frame *frame, uint32_t symbol, unsigned number,
                    const struct ls_text_style *style);

/* A numbered line for each frame and inlined function, then a line if the stack was cut, and one
 * for each of its modules that has been unloaded. */
void ls_write_stack(struct ls_output *out, const struct ls_report *report,
                    const struct ls_stack *stack, const struct ls_text_style *style);

/* An order of stacks that is the same in every run of a program, for breaking ties. */
int ls_compare_stacks(const struct ls_report *report, const struct ls_stack *left,
                      const struct ls_stack *right);

#endif
