/* Growable arrays in an arena. A zeroed vector is empty. Growing moves the items. */
#ifndef LS_BASE_VECTOR_H
#define LS_BASE_VECTOR_H

#include "scanner/base/arena.h"

#define LS_VECTOR(type)         \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

/* Makes room for `extra` more items. Gives false when memory runs out. */
#define LS_RESERVE(arena, vector, extra)                                                    \
    ((vector)->count + (extra) <= (vector)->capacity ||                                     \
     ls_vector_grow(arena, &(vector)->items, &(vector)->capacity, (vector)->count, (extra), \
                    sizeof(__typeof__(*(vector)->items))))

/* Appends a value. Gives false when memory runs out, which the arena also remembers. */
#define LS_PUSH(arena, vector, ...)                             \
    ({                                                          \
        __typeof__(*(vector)->items) ls_pushed = (__VA_ARGS__); \
        bool ls_fits = LS_RESERVE(arena, vector, 1);            \
        if (ls_fits)                                            \
            (vector)->items[(vector)->count++] = ls_pushed;     \
        ls_fits;                                                \
    })

/* Declares `item` as a pointer to each element in turn. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name being declared. */
#define LS_FOR_EACH(item, vector)                                                                  \
    for (__auto_type item = (vector)->items; (item) && (item) < (vector)->items + (vector)->count; \
         (item)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* `items` is the address of the vector's pointer. */
bool ls_vector_grow(struct ls_arena *arena, void *items, size_t *capacity, size_t count,
                    size_t extra, size_t item_size);

#endif
