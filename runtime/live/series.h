/* Numbered snapshots, saved every so many seconds or on a signal. */
#ifndef LS_RUNTIME_LIVE_SERIES_H
#define LS_RUNTIME_LIVE_SERIES_H

#include "scanner/base/common.h"

/* Reads the options and catches the signal. Returns whether there will be anything to save. */
bool ls_series_configure(void);

/* The rest runs on the service thread. */
void ls_series_restart(void);
int ls_series_due_in_ms(void);
void ls_series_save_if_due(void);

#endif
