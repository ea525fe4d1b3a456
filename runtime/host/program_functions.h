/* The functions by which a program configures its leak checker, as in LeakSanitizer. */
#ifndef LS_RUNTIME_HOST_PROGRAM_FUNCTIONS_H
#define LS_RUNTIME_HOST_PROGRAM_FUNCTIONS_H

#define LS_IMPORTED __attribute__((weak, visibility("default")))

LS_IMPORTED const char *__lsan_default_options(void);
LS_IMPORTED const char *__lsan_default_suppressions(void);
LS_IMPORTED int __lsan_is_turned_off(void);

/* Those that are not defined are NULL. Linked programs hold a copy, so its layout is fixed. */
struct ls_program_functions {
    const char *(*default_options)(void);
    const char *(*default_suppressions)(void);
    int (*is_turned_off)(void);
};

#define LS_VISIBLE_PROGRAM_FUNCTIONS                                              \
    {                                                                             \
        __lsan_default_options, __lsan_default_suppressions, __lsan_is_turned_off \
    }

/* Fills in what is still NULL from definitions that the program does not export. */
void ls_find_hidden_program_functions(struct ls_program_functions *functions);

#endif
