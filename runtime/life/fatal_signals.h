/* check_on_signal: a handler that stands in for the default action of the signals that ask a
 * program to end. The program sees that action wherever it looks. */
#ifndef LS_RUNTIME_LIFE_FATAL_SIGNALS_H
#define LS_RUNTIME_LIFE_FATAL_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

typedef int ls_sigaction_fn(int number, const struct sigaction *action, struct sigaction *old);

/* `set_action` is the system's own. */
void ls_fatal_signals_start(ls_sigaction_fn *set_action);

/* For a hook, after the program has set or asked for the action of any signal. Gives whether `old`
 * is the handler, which the hook is then to call the default. It keeps errno. */
bool ls_fatal_signal_changed(int number, void (*old)(int));

#endif
