/* The formats of other profilers. docs/heap-profile.md says what each holds. */
#ifndef LS_COMMAND_FORMATS_EXPORTS_H
#define LS_COMMAND_FORMATS_EXPORTS_H

#include "command/analysis/request.h"

ls_writer_fn ls_write_massif;
ls_writer_fn ls_write_callgrind;
ls_writer_fn ls_write_pprof;
ls_writer_fn ls_write_folded;

#endif
