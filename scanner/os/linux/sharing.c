#include "scanner/os/sharing.h"

#include <sys/mman.h>
#include <sys/shm.h>

#include "scanner/base/error.h"
#include "scanner/base/linux/syscall.h"
#include "scanner/os/threads.h"

static ls_error error_of(long result)
{
    return ls_syscall_failed(result) ? ls_error_from((int)result) : NULL;
}

ls_error ls_share_file(void *start, size_t size, int fd)
{
    return error_of(
        ls_syscall(SYS_mmap, start, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, 0));
}

ls_error ls_share_segment(void *start, size_t size, int id)
{
    struct shmid_ds segment = {0};
    ls_error error = error_of(ls_syscall(SYS_shmctl, id, IPC_STAT, &segment));
    if (error || segment.shm_segsz != size)
        return error ? error : "the segment has another size";
    return error_of(ls_syscall(SYS_shmat, id, start, SHM_REMAP));
}

void ls_shared_wait_while(_Atomic uint32_t *word, uint32_t value, int milliseconds)
{
    ls_wait_while(word, value, milliseconds);
}

void ls_shared_wake_all(_Atomic uint32_t *word)
{
    ls_wake_all(word);
}
