/* The source files that frames name. */
#ifndef LS_NAMES_SOURCE_FILE_H
#define LS_NAMES_SOURCE_FILE_H

#include "scanner/base/common.h"

/* Maps a plain text file, or gives no bytes. A relative path is tried under each of the two folders
 * that is not NULL or empty. End with ls_file_unmap(). */
struct ls_bytes ls_map_source(const char *path, const char *first_folder,
                              const char *second_folder);

/* Moves the first line of `text` to `line`, without its ending. Gives false at the end. */
bool ls_take_source_line(struct ls_bytes *text, struct ls_bytes *line);

#endif
