#include "command/symbols/darwin/atos.h"

#include <stdlib.h>
#include <string.h>

/* "NAME (in IMAGE) (FILE:LINE)". Each of the three may hold parentheses and spaces. */
static bool read_place(char *line, struct ls_source_place *place)
{
    char *image = strstr(line, " (in ");
    char *file = image ? strstr(image, ") (") : NULL;
    char *colon = file ? strrchr(file, ':') : NULL;
    if (!colon)
        return false;
    char *end;
    unsigned long number = strtoul(colon + 1, &end, 10);
    if (end == colon + 1 || strcmp(end, ")") != 0 || number > UINT32_MAX)
        return false;
    *image = *colon = '\0';
    *place = (struct ls_source_place){line, "", "", file + strlen(") ("), (uint32_t)number};
    return true;
}

/* An empty line follows the lines of each address. */
ls_atos_places *ls_atos_read(struct ls_bytes text, size_t count, struct ls_arena *arena)
{
    ls_atos_places *answers = LS_NEW(arena, ls_atos_places, count);
    char *rest = (char *)ls_arena_text(arena, text.size ? (const char *)text.data : "", text.size);
    size_t answered = 0;
    bool inside = false;
    for (char *line; !arena->failed && (line = strsep(&rest, "\n")); inside = *line) {
        if (!*line)
            continue;
        if (!inside && ++answered > count)
            return NULL;
        struct ls_source_place place;
        if (read_place(line, &place) && *place.name)
            LS_PUSH(arena, &answers[answered - 1], place);
    }
    return answered == count && !arena->failed ? answers : NULL;
}
