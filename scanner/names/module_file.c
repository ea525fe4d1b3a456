#include "scanner/names/module_file.h"

#include "scanner/base/file.h"

static bool walks_to_the_end(const struct ls_image *image)
{
    struct ls_section_walk walk = {.image = image};
    struct ls_section section;
    while (ls_section_next(&walk, &section))
        continue;
    return !walk.error;
}

void ls_prefer_module_file(struct ls_image *image, const char *path)
{
    struct ls_bytes bytes;
    struct ls_image file;
    if (ls_file_map(path, &bytes))
        return;
    if (!ls_image_open_file(&file, bytes) && ls_image_same_build(&file, image) &&
        walks_to_the_end(&file)) {
        file.slide = image->slide;
        *image = file;
    } else {
        ls_file_unmap(&bytes);
    }
}
