/* The source code around the frames of leaks, for the HTML report. */
#ifndef LS_REPORT_FORMATS_HTML_SOURCES_H
#define LS_REPORT_FORMATS_HTML_SOURCES_H

#include "report/formats/json_writer.h"
#include "report/request.h"
#include "report/views/places.h"

/* Writes {place, first, lines} for each place in a leak's stack whose file can be read. */
void ls_write_excerpts(struct ls_json *json, const struct ls_request *request,
                       const struct ls_places *places);

#endif
