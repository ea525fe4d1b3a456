#include "command/explain/story/balance.h"

#include <stdlib.h>
#include <string.h>

#include "test/unit/unit.h"

enum { MOST_CHANGES = 8, LONGEST_PATH = 8 };

/* "ab+3 ac-2": a letter for each call from the outermost in, and how often it raised or lowered.
 * Gives the unmatched ones in the same order: "1 0". */
static const char *balanced(const char *text)
{
    static char result[64];
    uint64_t paths[MOST_CHANGES][LONGEST_PATH];
    struct ls_change changes[MOST_CHANGES];
    size_t count = 0;
    for (char *end; *text; text = end + !!*end, count++) {
        size_t length = strcspn(text, "+-");
        for (size_t at = 0; at < length; at++)
            paths[count][at] = (uint8_t)text[at];
        long times = strtol(text + length, &end, 10);
        changes[count] = (struct ls_change){paths[count], length, times > 0, labs(times), count};
    }
    ls_balance(changes, count);
    memset(result, ' ', 2 * count);
    for (size_t at = 0; at < count; at++)
        result[2 * changes[at].index] = (char)('0' + changes[at].unmatched);
    result[2 * count - 1] = '\0';
    return result;
}

int main(void)
{
    /* A call that adds up to nothing cancels, and what it cannot explain stays. */
    CHECK_TEXT(balanced("ma+1 mbx+9 mby-9 mc+1 md-1"), "1 0 0 1 1");
    /* One stack must have made the excess. */
    CHECK_TEXT(balanced("ma+1 mbx+9 mby-7 md-1"), "1 2 0 1");
    /* Runs of one length answer each other, unless two would fit. */
    CHECK_TEXT(balanced("ma+1 mb+5 mc-5 md+1"), "1 0 0 1");
    CHECK_TEXT(balanced("ma+5 mb+5 mc-5"), "5 5 5");
    /* Inner calls come first, and one path may begin another. */
    CHECK_TEXT(balanced("m+1 ma+1 mabc+1 mabd-1"), "1 1 0 0");
    CHECK_TEXT(balanced("ma+2 ma-1"), "1 0");
    return 0;
}
