/* Names for a program that asks about its own stack or addresses. They keep errno. */
#ifndef LS_RUNTIME_CHECK_STACK_PRINTING_H
#define LS_RUNTIME_CHECK_STACK_PRINTING_H

#include "cpu.h"
#include "scanner/base/common.h"

/* Prints, where reports go, the calling thread's stack from the frame in which these were taken. */
void ls_print_stack(const struct ls_registers *registers);

/* Fills `text`, which has at least one byte, by a stack_trace_format: one string for each function
 * that is inlined at the address, and then an empty one. */
void ls_describe_code(uintptr_t address, const char *format, char *text, size_t size);

/* The same for a variable, whose name is %g. Its file and line, %s and %l, are not known. */
void ls_describe_variable(uintptr_t address, const char *format, char *text, size_t size);

/* Prints a line where reports go. */
void ls_print_line(const char *text);

#endif
