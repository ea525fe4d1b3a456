#include "command/answer/released_wire.h"

#include <string.h>

/* Each member stands between spaces. Their order is the schema's. */
static const struct {
    const char *list, *members;
} records[] = {
    {"", " program command directory allocator pid unix_time milliseconds processes page_size "
         "max_frames profiled timeline_by_bytes is_difference only_new problems modules frames "
         "stacks objects suppressions roots holders areas size_classes timeline "},
    {"modules", " path build_id slide unloaded "},
    {"frames", " module offset hook symbols "},
    {"symbols", " function linkage file line "},
    {"stacks", " frames cut live direct indirect held cycle suppressed allocated freed released "
               "peak short_lived "},
    {"roots", " kind name module frame stack thread thread_name cycle cycle_blocks offset end "
              "rivals_offset rivals_end "},
};

static bool has(const char *list, const char *member)
{
    char word[64];
    ls_format(word, sizeof word, " %s ", member);
    for (size_t at = 0; at < LS_COUNT_OF(records); at++)
        if (!strcmp(records[at].list, list))
            return strstr(records[at].members, word) != NULL;
    return false; /* The other lists are empty in its questions and answers. */
}

const struct ls_wire_dialect ls_released_wire = {"leakscan 0.1.0 wire 2", has};
