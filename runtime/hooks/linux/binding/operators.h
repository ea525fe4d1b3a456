/* Every form of C++'s new and delete, by the linker's name. */
#ifndef LS_RUNTIME_HOOKS_LINUX_BINDING_OPERATORS_H
#define LS_RUNTIME_HOOKS_LINUX_BINDING_OPERATORS_H

enum { LS_OPERATOR_COUNT = 20 };

struct ls_operator {
    const char *name;
    void (*hook)(void);
};

extern const struct ls_operator ls_operators[LS_OPERATOR_COUNT];

#endif
