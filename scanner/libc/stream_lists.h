/* The C library keeps every open stream on a list, so that exit() can flush it. */
#ifndef LS_LIBC_STREAM_LISTS_H
#define LS_LIBC_STREAM_LISTS_H

#include "scanner/libc/threads.h"

/* Adds the words that make up such lists in this process, unsorted. Without them, only the program
 * leads to its streams. */
void ls_list_stream_links(struct ls_address_space space, ls_ranges *links, struct ls_arena *arena);

#endif
