#include "runtime/live/listener.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/un.h>
#include <unistd.h>

#include "runtime/task/darwin/live.h"
#include "scanner/base/darwin/call.h"
#include "scanner/base/output.h"
#include "scanner/base/system.h"
#include "scanner/protocol/darwin/listener_name.h"
#include "scanner/protocol/message.h"

static struct sockaddr_un address = {.sun_family = AF_UNIX};
static int listening_process;

int ls_listener_open(void)
{
    ls_format(address.sun_path, sizeof address.sun_path, LS_LISTENER_PREFIX "%x%x", ls_system_pid(),
              arc4random(), arc4random());
    int fd = ls_service_adopt((int)LS_CALL(socket(AF_UNIX, SOCK_STREAM, 0)));
    long error = fd < 0 ? fd : LS_CALL(bind(fd, (struct sockaddr *)&address, sizeof address));
    if (!error) {
        listening_process = ls_system_pid();
        error = LS_CALL(listen(fd, SOMAXCONN));
    }
    if (error && fd >= 0)
        ls_system_close(fd);
    return error ? (int)error : fd;
}

void ls_listener_remove(void)
{
    if (listening_process == ls_system_pid())
        ls_system_unlink(address.sun_path);
}

/* A process that has changed its user may still hold what the earlier one could see. */
int ls_listener_accept(int listener, bool *may_ask)
{
    int fd = ls_service_adopt((int)LS_CALL(accept(listener, NULL, NULL)));
    uid_t user = (uid_t)-1;
    gid_t group;
    *may_ask = fd >= 0 && !LS_CALL(getpeereid(fd, &user, &group)) &&
               (user == 0 || (user == getuid() && user == geteuid() && !issetugid()));
    return fd;
}

/* Hanging up is reported only to one who asks about some event. */
bool ls_connection_is_abandoned(int connection)
{
    struct pollfd state = {.fd = connection, .events = POLLOUT};
    return LS_CALL(poll(&state, 1, 0)) > 0 && state.revents & (POLLHUP | POLLERR);
}

int ls_connection_send(int connection, struct ls_bytes message, int attached)
{
    struct ls_packed_message packed;
    return (int)LS_CALL(sendmsg(connection, ls_message_pack(&packed, message, attached), 0));
}
