/* The lines of a text file, however an editor saved it. */
#ifndef LS_TEXT_LINES_H
#define LS_TEXT_LINES_H

#include "scanner/base/arena.h"

struct ls_lines {
    char *rest;
    uint32_t number; /* Of the line given last, from 1. */
};

/* Takes UTF-8 or UTF-16, with or without a byte-order mark, and copies it into the arena.
 * It fails if `file` is not text; `number` is then the line at fault. */
ls_error ls_lines_open(struct ls_lines *lines, struct ls_bytes file, struct ls_arena *arena);

/* The next line without the white space around it, or NULL. LF, CRLF and CR all end a line. */
char *ls_lines_next(struct ls_lines *lines);

#endif
