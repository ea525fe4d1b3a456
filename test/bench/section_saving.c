/* section_saving FILE...: a Markdown table of what choosing sections saves, in bytes and in time.
 * Each file is laid out in memory, and the marker's scan runs over its data, warm. */
#include <time.h>

#include "test/programs/image/marking.h"

enum { RUNS = 200 };
enum choice { ALL_WRITABLE, CHOSEN, MINIMAL, CHOICES };

struct cost {
    uint64_t bytes;
    double microseconds;
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

/* The walk is timed with the scan, since a check pays for both. */
static struct cost scan(const struct ls_heap *heap, struct ls_marker *marker,
                        const struct ls_image *image, enum choice choice)
{
    uint64_t bytes = 0;
    double start = now();
    struct ls_section_walk walk = {.image = image, .minimal = choice == MINIMAL};
    for (struct ls_section section; ls_section_next(&walk, &section);) {
        if (choice == ALL_WRITABLE ? section.writable && !section.takes_no_space : section.scan) {
            add_section(heap, marker, &section);
            bytes += section.size;
        }
    }
    return (struct cost){bytes, now() - start};
}

static double percent_saved(double part, double whole)
{
    return whole > 0 ? 100 - 100 * part / whole : 0;
}

static void measure(const struct ls_heap *heap, struct ls_marker *marker, const char *path)
{
    struct ls_image file, loaded = load_image(path, &file);
    file.slide = loaded.slide;
    struct cost best[CHOICES];
    for (int run = 0; run < RUNS; run++) {
        for (enum choice choice = 0; choice < CHOICES; choice++) {
            struct cost cost = scan(heap, marker, &file, choice);
            if (!run || cost.microseconds < best[choice].microseconds)
                best[choice] = cost;
        }
    }
    struct cost all = best[ALL_WRITABLE];
    const char *slash = strrchr(path, '/');
    printf("| %s | %" PRIu64 " | %.1f |", slash ? slash + 1 : path, all.bytes / 1024,
           all.microseconds);
    for (enum choice choice = CHOSEN; choice < CHOICES; choice++)
        printf(" %.0f%% | %.0f%% |", percent_saved((double)best[choice].bytes, (double)all.bytes),
               percent_saved(best[choice].microseconds, all.microseconds));
    printf("\n");
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "usage: section_saving FILE...\n");
        return 2;
    }
    struct ls_arena arena = {0};
    struct ls_heap heap;
    open_heap(&heap, &arena);
    struct ls_marker *marker = ls_marker_open(&heap, (struct ls_marker_settings){0}, &arena);
    CHECK(marker);
    printf("| File | Writable KiB | µs for all | Bytes saved | Time saved "
           "| Bytes, minimal | Time, minimal |\n|---|--:|--:|--:|--:|--:|--:|\n");
    for (int i = 1; i < argc; i++)
        measure(&heap, marker, argv[i]);
    return ls_marker_close(marker) ? 0 : 1;
}
