#include "scanner/text/lines.h"

#include <string.h>

#define UTF8_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

static char *put_utf8(char *to, uint32_t character)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    int tails = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    *to++ = (char)(leads[tails] | character >> 6 * tails);
    while (tails-- > 0)
        *to++ = (char)(0x80 | (character >> 6 * tails & 0x3f));
    return to;
}

static uint32_t unit_at(struct ls_bytes file, size_t at, bool big_endian)
{
    return at + 1 < file.size
               ? (uint32_t)file.data[at + !big_endian] << 8 | file.data[at + big_endian]
               : 0;
}

/* Returns the end of what it wrote, which is at most twice as long. */
static char *from_utf16(char *to, struct ls_bytes file, bool big_endian)
{
    for (size_t at = 0; at < file.size; at += 2) {
        uint32_t character = unit_at(file, at, big_endian);
        uint32_t next = unit_at(file, at + 2, big_endian);
        if ((character & 0xfc00) == 0xd800 && (next & 0xfc00) == 0xdc00) {
            character = 0x10000 + ((character & 0x3ff) << 10 | (next & 0x3ff));
            at += 2;
        }
        to = put_utf8(to, character);
    }
    return to;
}

static bool is_utf16(struct ls_bytes file, bool big_endian)
{
    uint32_t first = unit_at(file, 0, big_endian);
    return first == 0xfeff || (first && first < 0x80);
}

ls_error ls_lines_open(struct ls_lines *lines, struct ls_bytes file, struct ls_arena *arena)
{
    bool utf16 = is_utf16(file, false) || is_utf16(file, true);
    char *text = ls_arena_alloc(arena, file.size + 1, utf16 ? 2 : 1);
    *lines = (struct ls_lines){text, 0};
    if (!text)
        return "out of memory";
    size_t size = file.size;
    if (utf16)
        size = (size_t)(from_utf16(text, file, is_utf16(file, true)) - text);
    else if (size)
        memcpy(text, file.data, size);
    if (strlen(text) == size)
        return NULL;
    lines->number = 1;
    for (const char *at = text; *at; at++)
        lines->number += *at == '\n';
    return "a zero byte: this is not text in UTF-8 or UTF-16";
}

/* Marks also turn up inside files that were joined, and no-break spaces in text from web pages. */
static size_t blank_length(const char *at)
{
    if (*at && strchr(" \t\f\v\x1a", *at))
        return 1;
    if (!strncmp(at, UTF8_MARK, strlen(UTF8_MARK)))
        return strlen(UTF8_MARK);
    return strncmp(at, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)) ? 0 : strlen(NO_BREAK_SPACE);
}

static char *trim(char *line)
{
    while (blank_length(line))
        line += blank_length(line);
    char *end = line;
    for (char *at = line; *at;) {
        size_t blank = blank_length(at);
        at += blank ? blank : 1;
        end = blank ? end : at;
    }
    *end = '\0';
    return line;
}

char *ls_lines_next(struct ls_lines *lines)
{
    char *line = lines->rest;
    if (!*line)
        return NULL;
    char *end = line + strcspn(line, "\r\n");
    lines->rest = end + (end[0] != '\0') + (end[0] == '\r' && end[1] == '\n');
    lines->number++;
    *end = '\0';
    return trim(line);
}
