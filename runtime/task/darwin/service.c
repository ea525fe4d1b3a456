#include "runtime/task/service.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "runtime/task/darwin/live.h"
#include "runtime/task/task.h"
#include "scanner/base/darwin/call.h"
#include "scanner/base/error.h"
#include "scanner/base/system.h"
#include "scanner/libc/threads.h"

enum { HIGHEST_DESCRIPTOR = 4095, LONGEST_WAIT_MS = 100 };
enum { STARTED, STARTING };

static ls_error (*prepare_service)(void);
static void (*step_service)(void);
static ls_error start_error;
static _Atomic uint32_t state, woken;
static _Atomic uint64_t thread_id;
static struct ls_range thread_stack;

/* What each descriptor was when the service had it, or 0. */
static _Atomic uint64_t identities[HIGHEST_DESCRIPTOR + 1];

static uint64_t identity_of(int fd)
{
    struct ls_file_status status;
    return ls_system_status(fd, &status) ? 0 : (status.device << 40 ^ status.inode << 1) | 1;
}

int ls_service_adopt(int fd)
{
    if (fd < 0)
        return fd;
    int moved = ls_system_spare_descriptor(fd);
    ls_system_close(fd);
    if (moved > HIGHEST_DESCRIPTOR)
        ls_system_close(moved);
    if (moved < 0 || moved > HIGHEST_DESCRIPTOR)
        return -EMFILE;
    LS_CALL(fcntl(moved, F_SETFL, O_NONBLOCK));
    LS_CALL(fcntl(moved, F_SETNOSIGPIPE, 1));
    identities[moved] = identity_of(moved);
    return moved;
}

bool ls_service_owns(int fd)
{
    return fd >= 0 && fd <= HIGHEST_DESCRIPTOR && identities[fd] &&
           identities[fd] == identity_of(fd);
}

static void forget_service(void)
{
    thread_id = 0;
    thread_stack = (struct ls_range){0};
    for (int fd = 0; fd <= HIGHEST_DESCRIPTOR; fd++)
        if (ls_service_owns(fd))
            ls_system_close(fd);
}

static void *serve(void *unused)
{
    pthread_setname_np("leakscan");
    pthread_detach(pthread_self());
    ls_error error = start_error = prepare_service();
    if (!error) {
        thread_stack = ls_own_stack();
        thread_id = ls_thread_id();
    }
    state = STARTED;
    ls_wake_all(&state);
    if (error)
        return unused;
    for (;;)
        step_service();
}

ls_error ls_service_start(ls_error (*prepare)(void), void (*step)(void))
{
    forget_service(); /* The parent's. */
    prepare_service = prepare;
    step_service = step;
    state = STARTING;
    pthread_t thread;
    uint64_t signals = ls_signals_hold();
    int error = pthread_create(&thread, NULL, serve, NULL);
    ls_signals_restore(signals);
    while (!error && state == STARTING)
        ls_wait_while(&state, STARTING, LONGEST_WAIT_MS);
    return error ? ls_error_from(error) : start_error;
}

void ls_service_end(void)
{
    forget_service();
    pthread_exit(NULL);
}

uint64_t ls_service_thread(void)
{
    return thread_id;
}

struct ls_range ls_service_stack(void)
{
    return thread_stack;
}

/* A wait for descriptors is short instead of being ended. */
void ls_service_wake(void)
{
    woken = true;
    ls_wake_all(&woken);
}

int ls_signal_by_name(const char *name)
{
    const char *bare = strncasecmp(name, "sig", 3) ? name : name + 3;
    int number = NSIG - 1;
    while (number && strcasecmp(sys_signame[number], bare) != 0)
        number--;
    return number;
}

void ls_service_wait(const int *descriptors, size_t count, int milliseconds)
{
    struct pollfd wanted[LS_SERVICE_MOST_DESCRIPTORS];
    for (size_t i = 0; i < count; i++)
        wanted[i] = (struct pollfd){.fd = descriptors[i], .events = POLLIN};
    int limit = woken ? 0 : (int)ls_min((uint64_t)milliseconds, LONGEST_WAIT_MS);
    if (!count || LS_CALL(poll(wanted, (nfds_t)count, limit)) < 0)
        ls_wait_while(&woken, false, limit);
    woken = false;

    /* libpthread ends a process when its last thread does, and counts this one. */
    if (!ls_threads_are_several())
        exit(0);
    /* With dup2 the program can take a number from the service, which must then keep off it. */
    for (size_t i = 0; i < count; i++) {
        if (!ls_service_owns(descriptors[i])) {
            forget_service();
            pthread_exit(NULL);
        }
    }
}

int ls_service_scratch_file(void)
{
    char path[] = "/tmp/.leakscan.XXXXXXXX";
    int fd = (int)LS_CALL(mkostemp(path, O_CLOEXEC));
    if (fd >= 0)
        ls_system_unlink(path);
    return ls_service_adopt(fd);
}

int ls_service_borrow(int descriptor)
{
    return ls_system_spare_descriptor(descriptor);
}
