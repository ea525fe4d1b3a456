/* Mach suspends a thread without its help, so there is one method and no waiting. A stopped
 * thread's `how` is its port. */
#include "runtime/stop/world.h"

#include "runtime/task/service.h"
#include "scanner/base/map.h"
#include "scanner/libc/darwin/thread_memory.h"
#include "scanner/os/darwin/mach.h"

void ls_world_prepare(enum ls_stop_method method)
{
    (void)method;
}

struct ls_bytes ls_thread_state(thread_t port, thread_state_flavor_t flavor,
                                mach_msg_type_number_t count, struct ls_arena *arena)
{
    natural_t *state = LS_NEW(arena, natural_t, count);
    if (!state || thread_get_state(port, flavor, state, &count) != KERN_SUCCESS)
        return (struct ls_bytes){0};
    return (struct ls_bytes){(const uint8_t *)state, count * sizeof *state};
}

static kern_return_t identify(thread_t port, struct ls_stopped_thread *thread)
{
    thread_identifier_info_data_t info = {0};
    mach_msg_type_number_t count = THREAD_IDENTIFIER_INFO_COUNT;
    kern_return_t result = thread_info(port, THREAD_IDENTIFIER_INFO, (thread_info_t)&info, &count);
    thread->id = info.thread_id;
    thread->thread_pointer = ls_thread_pointer_from_keys(info.thread_handle);
    return result;
}

static bool means_ended(kern_return_t result)
{
    return result == KERN_TERMINATED || result == MACH_SEND_INVALID_DEST ||
           result == KERN_INVALID_ARGUMENT;
}

/* Takes over the right to the port. */
static kern_return_t stop_if_new(struct ls_world *world, thread_t port, struct ls_map *stopped,
                                 struct ls_arena *arena)
{
    struct ls_stopped_thread thread = {.how = (int)port};
    kern_return_t result = identify(port, &thread);
    bool is_new = !result && thread.id != world->caller && thread.id != ls_service_thread() &&
                  ls_map_get(stopped, thread.id) == LS_NONE;
    if (is_new &&
        !(LS_RESERVE(arena, &world->threads, 1) && ls_map_put(stopped, arena, thread.id, 0)))
        result = KERN_RESOURCE_SHORTAGE;
    if (is_new && !result && !(result = thread_suspend(port))) {
        /* A thread that was just starting may have been given its keys since. */
        if (!(result = identify(port, &thread)) &&
            !(result = ls_read_registers(port, &thread, arena))) {
            LS_PUSH(arena, &world->threads, thread);
            return KERN_SUCCESS;
        }
        thread_resume(port);
    }
    mach_port_deallocate(mach_task_self(), port);
    return means_ended(result) ? KERN_SUCCESS : result;
}

static kern_return_t stop_listed(struct ls_world *world, struct ls_map *stopped,
                                 struct ls_arena *arena)
{
    thread_act_array_t ports = NULL;
    mach_msg_type_number_t count = 0;
    kern_return_t result = task_threads(mach_task_self(), &ports, &count);
    if (result)
        return result;
    for (size_t i = 0; i < count; i++) {
        kern_return_t own = stop_if_new(world, ports[i], stopped, arena);
        result = result ? result : own;
    }
    vm_deallocate(mach_task_self(), (vm_address_t)ports, count * sizeof *ports);
    return result;
}

ls_error ls_world_stop(struct ls_world *world, int patience_ms, struct ls_arena *arena)
{
    (void)patience_ms;
    struct ls_map stopped = {0};
    world->threads.count = 0;
    /* A thread may start another before it is stopped itself. */
    for (size_t before = SIZE_MAX; stopped.count != before;) {
        before = stopped.count;
        kern_return_t result = stop_listed(world, &stopped, arena);
        if (result)
            return ls_arena_format(arena, "cannot stop a thread: %s", mach_error_string(result));
    }
    return NULL;
}

void ls_world_resume(struct ls_world *world)
{
    LS_FOR_EACH (thread, &world->threads) {
        if (!thread->how)
            continue;
        thread_resume((thread_t)thread->how);
        mach_port_deallocate(mach_task_self(), (thread_t)thread->how);
        thread->how = 0;
    }
}

/* The rest of a check calls libraries whose locks a suspended thread may hold. */
void ls_world_retire(struct ls_world *world)
{
    ls_world_resume(world);
}

/* Whoever stops threads is a thread of the same process, and cannot die alone. */
void ls_world_abandon(void)
{
}
