/* The page around a report's data. The build makes these from the files in page/. */
#ifndef LS_COMMAND_FORMATS_HTML_PAGE_H
#define LS_COMMAND_FORMATS_HTML_PAGE_H

extern const char ls_page_before_data[];
extern const char ls_page_after_data[];

#endif
