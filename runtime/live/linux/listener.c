#include "runtime/live/listener.h"

#include <errno.h>
#include <poll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "scanner/base/linux/syscall.h"
#include "scanner/base/output.h"
#include "scanner/base/system.h"
#include "scanner/os/linux/proc.h"
#include "scanner/protocol/linux/listener_name.h"
#include "scanner/protocol/message.h"

enum { BACKLOG = 128, USUAL_OVERFLOW_USER = 65534 };

int ls_listener_open(void)
{
    uint64_t random = ls_system_monotonic_ns();
    ls_syscall(SYS_getrandom, &random, sizeof random, GRND_NONBLOCK);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = ls_format(address.sun_path + 1, sizeof address.sun_path - 1,
                              LS_LISTENER_PREFIX "%lx", ls_system_pid(), random);
    int fd = (int)ls_syscall(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return fd;
    long error =
        ls_syscall(SYS_bind, fd, &address, offsetof(struct sockaddr_un, sun_path) + 1 + length);
    if (!error)
        error = ls_syscall(SYS_listen, fd, BACKLOG);
    if (error)
        ls_system_close(fd);
    return error ? (int)error : fd;
}

/* In a user namespace, all users who have no number there appear as one. */
static bool may_be_anyone(uid_t user)
{
    char text[128];
    const char *at = text;
    bool known = ls_proc_read(text, sizeof text, "/proc/sys/kernel/overflowuid") > 0;
    if (user != (known ? ls_proc_number(&at, 10) : USUAL_OVERFLOW_USER))
        return false;
    if (ls_proc_read(text, sizeof text, "/proc/thread-self/uid_map") < 0)
        return !known;
    at = text;
    ls_proc_number(&at, 10);
    ls_proc_number(&at, 10);
    return ls_proc_number(&at, 10) != UINT32_MAX;
}

/* A process that could take its privileges back does not belong to the user that it acts as. */
static bool is_own_user(uid_t user)
{
    uid_t real = 0, effective = 0, saved = 0;
    ls_syscall(SYS_getresuid, &real, &effective, &saved);
    return user == real && user == effective && user == saved && !may_be_anyone(user);
}

int ls_listener_accept(int listener, bool *may_ask)
{
    int fd = (int)ls_syscall(SYS_accept4, listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    struct ucred peer = {.uid = (uid_t)-1};
    socklen_t size = sizeof peer;
    *may_ask = fd >= 0 && !ls_syscall(SYS_getsockopt, fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) &&
               (peer.uid == 0 || is_own_user(peer.uid));
    return fd;
}

bool ls_connection_is_abandoned(int connection)
{
    struct pollfd state = {.fd = connection};
    ls_syscall(SYS_ppoll, &state, 1, &(struct timespec){0});
    return state.revents & (POLLHUP | POLLERR);
}

int ls_connection_send(int connection, struct ls_bytes message, int attached)
{
    struct ls_packed_message packed;
    return (int)ls_syscall(SYS_sendmsg, connection, ls_message_pack(&packed, message, attached),
                           MSG_DONTWAIT | MSG_NOSIGNAL);
}
