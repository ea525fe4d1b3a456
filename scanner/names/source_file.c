#include "scanner/names/source_file.h"

#include <string.h>

#include "scanner/base/file.h"
#include "scanner/base/system.h"

enum { LARGEST_FILE = 64 << 20 };

/* A snapshot could name a pipe or a device, which is not even opened. */
static struct ls_bytes map_text(const char *path)
{
    struct ls_file_status status;
    struct ls_bytes text = {0};
    if (ls_system_path_status(path, &status) || status.kind != LS_FILE_REGULAR ||
        status.size > LARGEST_FILE || ls_file_map(path, &text) || !text.size)
        return (struct ls_bytes){0};
    if (!memchr(text.data, '\0', text.size))
        return text;
    ls_file_unmap(&text);
    return (struct ls_bytes){0};
}

struct ls_bytes ls_map_source(const char *path, const char *first_folder, const char *second_folder)
{
    if (*path == '/')
        return map_text(path);
    const char *folders[] = {first_folder, second_folder};
    struct ls_bytes text = {0};
    for (size_t i = 0; i < LS_COUNT_OF(folders) && !text.size; i++) {
        if (!folders[i] || !*folders[i])
            continue;
        char whole[LS_PATH_MAX];
        ls_format(whole, sizeof whole, "%s/%s", folders[i], path);
        text = map_text(whole);
    }
    return text;
}

bool ls_take_source_line(struct ls_bytes *text, struct ls_bytes *line)
{
    if (!text->size)
        return false;
    const uint8_t *end = memchr(text->data, '\n', text->size);
    *line = (struct ls_bytes){text->data, end ? (size_t)(end - text->data) : text->size};
    size_t taken = line->size + (end != NULL);
    *text = (struct ls_bytes){text->data + taken, text->size - taken};
    line->size -= line->size && line->data[line->size - 1] == '\r';
    return true;
}
