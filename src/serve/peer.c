/* TCP has no SO_PEERCRED, so this looks the client's own socket up by its two ends: see sock_diag(7). */
#include "serve/peer.h"

#include "serve/address.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <unistd.h>

static void copy_end(const address *end, __be16 *port, __be32 host[4]) {
    *port = htons((uint16_t)address_port(end));
    if (end->any.sa_family == AF_INET6)
        memcpy(host, &end->v6.sin6_addr, sizeof end->v6.sin6_addr);
    else
        *host = end->v4.sin_addr.s_addr;
}

bool peer_user(int connected, uid_t *user) {
    address ours = {0}, theirs = {0};
    if (getsockname(connected, &ours.any, &(socklen_t){sizeof ours}) != 0 ||
        getpeername(connected, &theirs.any, &(socklen_t){sizeof theirs}) != 0)
        return false;
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 body;
    } question = {.header = {.nlmsg_len = sizeof question,
                             .nlmsg_type = SOCK_DIAG_BY_FAMILY,
                             .nlmsg_flags = NLM_F_REQUEST},
                  .body = {.sdiag_family = (uint8_t)theirs.any.sa_family,
                           .sdiag_protocol = IPPROTO_TCP,
                           .idiag_states = UINT32_MAX,
                           .id.idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}};
    struct inet_diag_sockid *id = &question.body.id;
    copy_end(&theirs, &id->idiag_sport, id->idiag_src);
    copy_end(&ours, &id->idiag_dport, id->idiag_dst);

    struct {
        struct nlmsghdr header;
        struct inet_diag_msg body;
    } answer = {0};
    int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (kernel < 0)
        return false;
    bool answered = send(kernel, &question, sizeof question, 0) == sizeof question &&
                    recv(kernel, &answer, sizeof answer, MSG_DONTWAIT) == sizeof answer &&
                    answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
    close(kernel);
    *user = answer.body.idiag_uid;
    /* A closed socket has no inode, and reads as root's. For want of a connection, the kernel gives any
     * listener on the client's port, which has no other end. */
    return answered && answer.body.idiag_inode && answer.body.id.idiag_dport == id->idiag_dport;
}
