/* Where the text of a report goes, and how it looks there. */
#ifndef LS_RUNTIME_OUTPUT_DESTINATION_H
#define LS_RUNTIME_OUTPUT_DESTINATION_H

#include "scanner/writers/text.h"

/* The descriptor for text that goes to no log, or -1. See ls_standard_error() for `for_good`. */
int ls_report_descriptor(bool for_good);

/* Whether that descriptor is still what it was meant to be. */
bool ls_is_report_descriptor(int fd);

/* These two are for a program that chooses the destination as it runs. The last choice holds. */
void ls_report_to_path(const char *path);
void ls_report_to_descriptor(int fd);

/* The process's log file, or NULL if reports go to none. */
const char *ls_log_path(int process, struct ls_arena *arena);

/* True once in each process, which then replaces any log that has its name. */
bool ls_log_begins(int process);

/* A descriptor, or the negated errno value. */
int ls_log_open(const char *path, bool begins);

struct ls_text_style ls_report_style(int fd);

#endif
