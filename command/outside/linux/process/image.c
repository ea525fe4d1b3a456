#include "command/outside/linux/process/image.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "command/base/must.h"
#include "command/outside/linux/process/mirror.h"
#include "command/outside/linux/trace/captive.h"
#include "scanner/base/sort.h"
#include "scanner/os/linux/proc.h"
#include "scanner/pages/linux/pages.h"
#include "scanner/pages/linux/smaps.h"

/* A guard inside a block may cover pointers. Larger ranges without access are only reserved. */
enum { LARGEST_GUARD = 1 << 30, SMALL_SHARED = 1 << 20 };

static bool is_wanted(const struct ls_mapping *mapping)
{
    return mapping->kind != LS_MAPPING_FOREIGN &&
           (mapping->readable || (mapping->kind != LS_MAPPING_FILE &&
                                  mapping->range.end - mapping->range.start <= LARGEST_GUARD));
}

static void add_written(void *context, struct ls_range range)
{
    struct ls_memory_image *image = context;
    ls_ranges_add_outside(&image->written, image->arena, &image->guards, range);
    ls_ranges_add_outside(&image->contents, image->arena, &image->guards, range);
}

static struct ls_pages pages_of(pid_t id)
{
    return (struct ls_pages){.fd = ls_open_process_file(id, "pagemap"), .may_be_swapped = true};
}

static off_t offset_in_file(const struct ls_memory_image *image, const char *maps, uintptr_t start)
{
    const char *line = strstr(maps, ls_arena_format(image->arena, "\n%" PRIxPTR "-", start));
    if (!line)
        return -1;
    line++;
    ls_proc_skip(&line, 2);
    return (off_t)ls_proc_number(&line, 16);
}

static bool ask_file(struct ls_memory_image *image, pid_t id, const char *maps,
                     const struct ls_mapping *mapping)
{
    struct ls_range range = mapping->range;
    off_t first = offset_in_file(image, maps, range.start);
    off_t end = first + (off_t)(range.end - range.start);
    int fd =
        ls_open_process_file(id, ls_arena_format(image->arena, "map_files/%" PRIxPTR "-%" PRIxPTR,
                                                 range.start, range.end));
    if (fd < 0)
        return false;
    bool answers = first >= 0 && lseek(fd, 0, SEEK_HOLE) >= 0;
    for (off_t at = first, hole; answers && (at = lseek(fd, at, SEEK_DATA)) >= 0 && at < end &&
                                 (hole = lseek(fd, at, SEEK_HOLE)) > at;
         at = hole)
        add_written(
            image, (struct ls_range){range.start + (uintptr_t)(at - first),
                                     range.start + (uintptr_t)((hole < end ? hole : end) - first)});
    close(fd);
    return answers;
}

static void add_guard(void *context, struct ls_range range)
{
    struct ls_memory_image *image = context;
    ls_ranges_add(&image->guards, image->arena, range);
}

/* Where its file may not be asked, the pages that this process has used must do. */
void ls_image_survey_shared(struct ls_memory_image *image, struct ls_readable_process process)
{
    const char *maps = NULL;
    struct ls_pages pages = pages_of(process.id);
    LS_FOR_EACH (mapping, image->mappings) {
        struct ls_range range = mapping->range;
        char last;
        if (mapping->kind != LS_MAPPING_SHARED_MEMORY || !mapping->readable)
            continue;
        maps =
            maps ? maps
                 : ls_captive_file(&(struct ls_captive){.arena = image->arena}, process.id, "maps");
        ls_pages_each_guard(&pages, range, add_guard, image);
        if (ask_file(image, process.id, maps, mapping))
            continue;
        if (range.end - range.start <= SMALL_SHARED &&
            (strstr(mapping->name, "secretmem") ||
             ls_memory_read(&process.memory, range.end - 1, &last, 1)))
            add_written(image, range);
        else
            ls_pages_each_resident(&pages, range, add_written, image);
    }
    ls_pages_close(&pages);
}

static bool is_module_data(const struct ls_memory_image *image, const struct ls_mapping *mapping)
{
    struct ls_range first = {mapping->range.start, mapping->range.start + 1};
    struct ls_range last = {mapping->range.end - 4096, mapping->range.end - 4095};
    return mapping->kind == LS_MAPPING_FILE && mapping->readable &&
           ls_program_module_at(image->program, first.start) &&
           (mapping->writable || !ls_space_piece(&image->program->constants, last));
}

struct survey {
    struct ls_memory_image *image;
    const struct ls_mapping *mapping;
    struct ls_pages pages;
    ls_ranges found;
};

static void survey_part(void *context, struct ls_range range)
{
    struct survey *survey = context;
    struct ls_memory_image *image = survey->image;
    ls_ranges_add(&survey->found, image->arena, range);
    if (survey->mapping->kind != LS_MAPPING_SHARED_MEMORY)
        ls_pages_written(&survey->pages, range, add_written, image);
    if (is_module_data(image, survey->mapping))
        ls_ranges_add(&image->contents, image->arena, range);
}

/* Gives the wanted memory inside or outside `ranges`, and notes its contents. */
static ls_ranges survey(struct ls_memory_image *image, const ls_ranges *ranges, bool inside,
                        pid_t id)
{
    struct survey survey = {.image = image, .pages = pages_of(id)};
    LS_FOR_EACH (mapping, image->mappings) {
        survey.mapping = mapping;
        if (is_wanted(mapping))
            (inside ? ls_ranges_inside : ls_ranges_outside)(ranges, mapping->range, survey_part,
                                                            &survey);
    }
    ls_pages_close(&survey.pages);
    ls_ranges_sort(&image->written);
    ls_ranges_sort(&image->contents);
    return survey.found;
}

static void note_failure(struct ls_memory_image *image, uintptr_t address)
{
    size_t before = LS_COUNT_UP_TO(image->mappings, address);
    const char *name = before ? image->mappings->items[before - 1].name : "";
    if (!image->error)
        image->error = ls_arena_format(image->arena,
                                       "its memory at 0x%" PRIxPTR "%s%s%s cannot be read, and may "
                                       "hold pointers",
                                       address, *name ? " (" : "", name, *name ? ")" : "");
}

struct taking {
    struct ls_memory_image *image;
    int memory;
    uintptr_t shift;
};

static void take_part(void *context, struct ls_range part)
{
    struct taking *taking = context;
    if (!ls_memory_read(&taking->memory, part.start, (void *)(part.start + taking->shift),
                        part.end - part.start))
        note_failure(taking->image, part.start);
}

void ls_image_take(struct ls_memory_image *image, const ls_ranges *ranges,
                   struct ls_readable_process process)
{
    image->taken = ranges->count ? survey(image, ranges, true, process.id) : image->taken;
    LS_FOR_EACH (range, &image->taken) {
        size_t size = range->end - range->start;
        void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (bytes == MAP_FAILED)
            ls_out_of_memory();
        /* Faults are most of the pause. */
        if (ls_ranges_cover(&image->contents,
                            (struct ls_range){range->start, range->start + size / 2}))
            madvise(bytes, size, MADV_HUGEPAGE);
        ls_space_add(&image->space, image->arena, *range, bytes);
        ls_ranges_inside(&image->contents, *range, take_part,
                         &(struct taking){image, process.memory, (uintptr_t)bytes - range->start});
    }
}

void ls_image_mirror_rest(struct ls_memory_image *image, struct ls_readable_process process)
{
    ls_ranges rest = survey(image, &image->taken, false, process.id);
    ls_ranges *contents = LS_MUST_NEW(image->arena, ls_ranges, 1);
    LS_FOR_EACH (range, &image->contents)
        ls_ranges_add_outside(contents, image->arena, &image->taken, *range);
    ls_error error = ls_mirror_open(&image->space, &rest, contents, process.memory, image->arena);
    image->error = image->error ? image->error : error;
    LS_SORT(&image->space.pieces, ls_compare_first_word, NULL);
}

void ls_image_written(void *image, struct ls_range range, ls_range_fn *visit, void *context)
{
    ls_ranges_inside(&((struct ls_memory_image *)image)->written, range, visit, context);
}

ls_error ls_image_close(struct ls_memory_image *image)
{
    if (ls_mirror_failure())
        note_failure(image, ls_mirror_failure());
    ls_mirror_close();
    LS_FOR_EACH (range, &image->taken)
        munmap((void *)ls_space_at(&image->space, range->start, 1), range->end - range->start);
    return image->error;
}
