/* What a program that was linked with leakscan-wrap tells the runtime about the allocator that it
 * has in itself. link/linux/wrap.c is the program's side. Both may be of different versions. */
#ifndef LS_RUNTIME_HOST_LINUX_WRAPPED_H
#define LS_RUNTIME_HOST_LINUX_WRAPPED_H

/* A list ends with a row that has no name. */
struct ls_wrapped_call {
    const char *name;
    void *real;   /* The allocator's function, or NULL. */
    void *target; /* Where the program's calls go. The runtime puts its hook here. */
};

/* Makes that allocator the one behind the hooks, and starts the runtime. */
__attribute__((visibility("default"))) void
leakscan_use_wrapped_calls(struct ls_wrapped_call *calls);

/* Within the runtime: the program's list or NULL, and its row for a function that exists. */
extern struct ls_wrapped_call *ls_wrapped_calls __attribute__((visibility("hidden")));
struct ls_wrapped_call *ls_find_wrapped(const char *name);

#endif
