/* A message for sendmsg that may carry a descriptor. */
#ifndef LS_PROTOCOL_MESSAGE_H
#define LS_PROTOCOL_MESSAGE_H

#include <string.h>
#include <sys/socket.h>

#include "scanner/base/common.h"

struct ls_packed_message {
    struct msghdr header;
    struct iovec piece;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

/* Nothing is attached if `attached` is negative. */
static inline const struct msghdr *ls_message_pack(struct ls_packed_message *packed,
                                                   struct ls_bytes message, int attached)
{
    *packed = (struct ls_packed_message){.header = {.msg_iov = &packed->piece, .msg_iovlen = 1},
                                         .piece = {(void *)message.data, message.size}};
    if (attached >= 0) {
        packed->header.msg_control = packed->control;
        packed->header.msg_controllen = sizeof packed->control;
        struct cmsghdr *rights = CMSG_FIRSTHDR(&packed->header);
        rights->cmsg_level = SOL_SOCKET;
        rights->cmsg_type = SCM_RIGHTS;
        rights->cmsg_len = CMSG_LEN(sizeof attached);
        memcpy(CMSG_DATA(rights), &attached, sizeof attached);
    }
    return &packed->header;
}

#endif
