/* The views other than `leaks`, as text. docs/heap-profile.md and docs/holders.md show them. */
#ifndef LS_COMMAND_VIEWS_VIEWS_H
#define LS_COMMAND_VIEWS_VIEWS_H

#include "command/analysis/request.h"

ls_writer_fn ls_write_sites;
ls_writer_fn ls_write_lines;
ls_writer_fn ls_write_tree;
ls_writer_fn ls_write_timeline;
ls_writer_fn ls_write_holders;
ls_writer_fn ls_write_regions;
ls_writer_fn ls_write_resident;

ls_refusal_fn ls_timeline_refusal;
ls_refusal_fn ls_holders_refusal;
ls_refusal_fn ls_resident_refusal;

/* Whether to draw the timeline against bytes allocated: if it was recorded so, or if the run was
 * too short for milliseconds to tell its samples apart. */
bool ls_timeline_goes_by_bytes(const struct ls_report *report);

#endif
