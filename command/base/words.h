/* Words of a command line. */
#ifndef LS_COMMAND_BASE_WORDS_H
#define LS_COMMAND_BASE_WORDS_H

#include <stddef.h>

struct ls_words {
    const char **items;
    size_t count;
};

#endif
