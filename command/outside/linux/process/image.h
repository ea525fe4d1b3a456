/* The memory of a stopped process, or of its copy, as it is at one moment. */
#ifndef LS_COMMAND_OUTSIDE_LINUX_PROCESS_IMAGE_H
#define LS_COMMAND_OUTSIDE_LINUX_PROCESS_IMAGE_H

#include <sys/types.h>

#include "command/outside/linux/program/program.h"

/* A process whose memory can be read. */
struct ls_readable_process {
    pid_t id;
    int memory;
};

struct ls_memory_image {
    const ls_mappings *mappings;
    const struct ls_program *program; /* It may be a moment older. */
    struct ls_arena *arena;

    ls_ranges written;  /* The pages that may hold a pointer. */
    ls_ranges contents; /* Those, and the data of modules. */
    ls_ranges taken;    /* What is here already. */
    ls_ranges guards;   /* In shared memory, where they cover pages that exist. */
    struct ls_space space;
    ls_error error; /* The first. */
};

/* Finds the pages of shared memory that exist. Reading any other would make it exist. */
void ls_image_survey_shared(struct ls_memory_image *image, struct ls_readable_process process);

/* Reads all that there is to read within `ranges` now. */
void ls_image_take(struct ls_memory_image *image, const ls_ranges *ranges,
                   struct ls_readable_process process);

/* The rest is read when it is touched. That process must not change until the image is closed. */
void ls_image_mirror_rest(struct ls_memory_image *image, struct ls_readable_process process);

/* For a subject's page source. */
void ls_image_written(void *image, struct ls_range range, ls_range_fn *visit, void *context);

/* Gives the first error, also of the reading since. */
ls_error ls_image_close(struct ls_memory_image *image);

#endif
