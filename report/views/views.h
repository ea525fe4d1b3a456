/* The views other than `leaks`, as text. docs/heap-profile.md and docs/holders.md show them. */
#ifndef LS_VIEWS_VIEWS_H
#define LS_VIEWS_VIEWS_H

#include "report/request.h"

ls_writer_fn ls_write_sites;
ls_writer_fn ls_write_lines;
ls_writer_fn ls_write_tree;
ls_writer_fn ls_write_timeline;
ls_writer_fn ls_write_holders;
ls_writer_fn ls_write_regions;

#endif
