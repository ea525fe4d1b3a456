/* A message for sendmsg that may carry a descriptor. */
#ifndef LS_PROTOCOL_MESSAGE_H
#define LS_PROTOCOL_MESSAGE_H

#include <string.h>
#include <sys/socket.h>

#include "scanner/base/common.h"

struct ls_parcel {
    struct msghdr header;
    struct iovec piece;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

/* Nothing is attached if `attached` is negative. */
static inline const struct msghdr *ls_parcel_pack(struct ls_parcel *parcel, struct ls_bytes message,
                                                  int attached)
{
    *parcel = (struct ls_parcel){.header = {.msg_iov = &parcel->piece, .msg_iovlen = 1},
                                 .piece = {(void *)message.data, message.size}};
    if (attached >= 0) {
        parcel->header.msg_control = parcel->control;
        parcel->header.msg_controllen = sizeof parcel->control;
        struct cmsghdr *rights = CMSG_FIRSTHDR(&parcel->header);
        rights->cmsg_level = SOL_SOCKET;
        rights->cmsg_type = SCM_RIGHTS;
        rights->cmsg_len = CMSG_LEN(sizeof attached);
        memcpy(CMSG_DATA(rights), &attached, sizeof attached);
    }
    return &parcel->header;
}

#endif
