/* The roots in each module's data. */
#include <string.h>

#include "scanner/base/file.h"
#include "scanner/base/sort.h"
#include "scanner/roots/survey.h"

static const char *mapped_path(const struct ls_survey *survey, uintptr_t address)
{
    const ls_mappings *mappings = &survey->subject->mappings;
    size_t before = LS_COUNT_UP_TO(mappings, address);
    return before ? mappings->items[before - 1].name : "";
}

/* What the loader protected holds no heap pointer, unless the program has lifted the protection. */
static bool was_made_writable(const struct ls_survey *survey, struct ls_range range)
{
    const ls_mappings *mappings = &survey->subject->mappings;
    for (size_t at = LS_COUNT_UP_TO(mappings, range.end - 1);
         at && mappings->items[at - 1].range.end > range.start; at--)
        if (mappings->items[at - 1].writable)
            return true;
    return false;
}

static bool walks_to_the_end(const struct ls_image *image)
{
    struct ls_section_walk walk = {.image = image};
    struct ls_section section;
    while (ls_section_next(&walk, &section))
        continue;
    return !walk.error;
}

/* Section headers are not loaded, so they come from the file, unless that is gone or replaced. */
static void prefer_file(struct ls_surveyed_module *module)
{
    struct ls_bytes bytes;
    struct ls_image file;
    if (ls_file_map(module->path, &bytes))
        return;
    if (!ls_image_open_file(&file, bytes) && ls_image_same_build(&file, &module->image) &&
        walks_to_the_end(&file)) {
        file.slide = module->image.slide;
        module->image = file;
    } else {
        ls_file_unmap(&bytes);
    }
}

static void add_sections(struct ls_survey *survey, struct ls_surveyed_module *module)
{
    bool is_allocator = ls_range_has(module->span, survey->subject->allocator_code);
    struct ls_section_walk walk = {.image = &module->image,
                                   .minimal = survey->subject->minimal_sections};
    for (struct ls_section section; ls_section_next(&walk, &section);) {
        if (!section.writable || section.takes_no_space)
            continue;
        struct ls_range range = {section.address, section.address + section.size};
        *(section.zero_fill ? &module->zeroed_size : &module->data_size) += section.size;
        ls_ranges_add(&survey->accounted, survey->arena, range);
        bool scan = section.scan || (section.read_only_after_load && !walk.minimal &&
                                     was_made_writable(survey, range));
        if (scan && !is_allocator)
            ls_survey_add(survey,
                          (struct ls_root_span){
                              range, LS_ROOT_GLOBAL, (uint32_t)survey->modules.count,
                              ls_arena_text(survey->arena, section.name, strlen(section.name))});
    }
}

void ls_survey_modules(struct ls_survey *survey)
{
    for (struct ls_loaded_module loaded = {0}; ls_module_next(&loaded, &survey->readable);) {
        struct ls_surveyed_module module = {.loaded = loaded};
        if (!ls_module_image(&loaded, &survey->readable, &module.image) ||
            !LS_RESERVE(survey->arena, &survey->modules, 1))
            continue;
        struct ls_image_layout layout = ls_image_layout(&module.image);
        module.span = layout.span;
        module.tls_size = layout.tls_size;
        module.path = mapped_path(survey, layout.span.start);
        /* The libraries in a shared cache have no files of their own. */
        if (*module.path != '/' && *loaded.path == '/')
            module.path = loaded.path;
        prefer_file(&module);
        add_sections(survey, &module);
        LS_PUSH(survey->arena, &survey->modules, module);
    }
}
