/* The source code around the frames of leaks, for the HTML report. */
#ifndef LS_COMMAND_FORMATS_HTML_SOURCES_H
#define LS_COMMAND_FORMATS_HTML_SOURCES_H

#include "command/analysis/places.h"
#include "command/analysis/request.h"
#include "scanner/text/json_writer.h"

/* Writes {place, first, lines} for each place in a leak's stack or story whose file can be read. */
void ls_write_excerpts(struct ls_json *json, const struct ls_request *request,
                       const struct ls_places *places);

#endif
