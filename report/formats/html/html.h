/* The report as one self-contained web page: docs/html-report.md. */
#ifndef LS_REPORT_FORMATS_HTML_H
#define LS_REPORT_FORMATS_HTML_H

#include "report/request.h"

ls_writer_fn ls_write_html;

#endif
