/* A C program that libunwind could harm: it loads C++ that throws and ends threads, and it reuses
 * its lowest descriptors. usage: host PLUGIN */
#include "scenario.h"

void call_without_tables(void (*function)(void), uintptr_t *return_address);

/* libunwind probes the stack through a pipe where it has no tables. */
static void allocate(void)
{
    free(block(10));
}

static void *allocate_without_tables(void *argument)
{
    uintptr_t unused;
    call_without_tables(allocate, &unused);
    return argument;
}

static void open_lowest_descriptors(void)
{
    CHECK(scratch_file(100) == 3);
    CHECK(scratch_file(100) == 4);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    allocate_without_tables(NULL);
    open_lowest_descriptors();
    for (int fd = 3; fd < 100; fd++)
        close(fd);
    open_lowest_descriptors();
    run_thread(allocate_without_tables, NULL);
    CHECK(lseek(3, 0, SEEK_CUR) == 0 && lseek(4, 0, SEEK_CUR) == 0);

    call_in(load(argv[1], RTLD_NOW), "plugin_run");
    Dl_info owner;
    CHECK(dladdr(dlsym(RTLD_DEFAULT, "backtrace"), &owner) && strstr(owner.dli_fname, "libc.so"));
    CHECK(!dlsym(RTLD_DEFAULT, "_Unwind_RaiseException"));
    return finish();
}
