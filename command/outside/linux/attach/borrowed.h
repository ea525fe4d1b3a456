/* One thread of a running process, borrowed to call functions there. The others run on. */
#ifndef LS_COMMAND_OUTSIDE_LINUX_ATTACH_BORROWED_H
#define LS_COMMAND_OUTSIDE_LINUX_ATTACH_BORROWED_H

#include "command/outside/linux/trace/injection.h"

struct ls_borrowed {
    struct ls_captive captive;
    struct ls_program program;
    struct ls_gadgets gadgets;
    struct ls_injection *injection;
    pid_t thread;
};

/* The module that has leakscan's runtime, or NULL. */
const struct ls_program_module *ls_borrowed_runtime(const struct ls_borrowed *borrowed);

/* The captive is open, and its program read. Give the thread back even if this fails. */
ls_error ls_borrow_thread(struct ls_borrowed *borrowed);
void ls_give_thread_back(struct ls_borrowed *borrowed);

/* Calls a function that gives NULL or a text, and gives that. */
ls_error ls_call_for_error(struct ls_borrowed *borrowed, struct ls_remote_call call);

/* Reads the program anew afterwards. */
ls_error ls_load_runtime(struct ls_borrowed *borrowed);

#endif
