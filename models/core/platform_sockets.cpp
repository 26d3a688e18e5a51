#include "models/core/platform_sockets.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>

namespace chargeonce::platform {

bool becomesReady(int descriptor, Readiness wanted, Duration limit) {
    pollfd watched{.fd = descriptor,
                   .events =
                       static_cast<short>((wanted.toRead ? POLLIN : 0) | (wanted.toWrite ? POLLOUT : 0))};
    return poll(&watched, 1, static_cast<int>(limit / 1ms)) > 0;
}

bool isQuiet(int socket) {
    char byte = 0;
    return recv(socket, &byte, 1, MSG_PEEK | MSG_DONTWAIT) < 0 && errno == EAGAIN;
}

bool sendAll(int socket, QByteArrayView bytes) {
    while (!bytes.isEmpty()) {
        const ssize_t sent = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) {
            return false;
        }
        bytes = bytes.sliced(std::max<ssize_t>(sent, 0));
    }
    return true;
}

QByteArrayView receiveSome(int socket, std::span<char> room) {
    ssize_t size = 0;
    do {
        size = recv(socket, room.data(), room.size(), 0);
    } while (size < 0 && errno == EINTR);
    return {room.data(), std::max<ssize_t>(size, 0)};
}

void makeNonBlocking(int socket) {
    fcntl(socket, F_SETFL, fcntl(socket, F_GETFL) | O_NONBLOCK);
}

void closeOnExec(int socket) {
    fcntl(socket, F_SETFD, FD_CLOEXEC);
}

void sever(int socket) {
    shutdown(socket, SHUT_RDWR);
}

} // namespace chargeonce::platform
