#pragma once

#include "models/core/moment.h"

#include <span>

// The system calls made on descriptors that a library opened.
namespace chargeonce::platform {

struct Readiness {
    bool toRead = false;
    bool toWrite = false;
};

/// True once it is ready in either way, or has failed; false if `limit` passes first.
bool becomesReady(int descriptor, Readiness wanted, Duration limit = {});
/// True if the connection is open and has nothing to read. It never waits.
bool isQuiet(int socket);

/// False if the connection is lost, which raises no signal.
bool sendAll(int socket, QByteArrayView bytes);
/// Waits for some bytes, and gives the part of `room` that they took: none if the connection is lost.
QByteArrayView receiveSome(int socket, std::span<char> room);

void makeNonBlocking(int socket);
/// Otherwise a child process would keep the socket open after we close it.
void closeOnExec(int socket);
/// Makes every read and write fail, and leaves closing it to its owner.
void sever(int socket);

} // namespace chargeonce::platform
