/* --alloc-fn, --fold, --function and --module, as a change to the report that every writer then
 * sees. */
#ifndef LS_COMMAND_NARROW_NARROW_H
#define LS_COMMAND_NARROW_NARROW_H

#include "command/analysis/request.h"

/* Applies the request's filters, then its wrappers, to `report` in place. The wrappers that
 * --fold finds are added to the request. */
void ls_narrow_report(struct ls_report *report, struct ls_request *request);

#endif
