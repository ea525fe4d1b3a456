/* The report as one self-contained web page: docs/html-report.md. */
#ifndef LS_COMMAND_FORMATS_HTML_HTML_H
#define LS_COMMAND_FORMATS_HTML_HTML_H

#include "command/analysis/request.h"

ls_writer_fn ls_write_html;

#endif
