#pragma once

#include "models/core/text.h"

#include <QTcpServer>
#include <QTcpSocket>
#include <QUrl>

namespace chargeonce::test {

/// A server whose bytes the test writes itself. Until then it accepts connections and says nothing.
class RawUpstream : public QTcpServer {
public:
    RawUpstream() { listen(QHostAddress::LocalHost); }

    QUrl url() const { return {fill("http://127.0.0.1:%1", serverPort())}; }

    /// Answers the first request of the next connection.
    QTcpSocket& answer(const QByteArray& bytes) {
        waitForNewConnection(30'000);
        QTcpSocket* socket = nextPendingConnection();
        if (socket == nullptr || !socket->waitForReadyRead()) {
            throw std::runtime_error("No request came.");
        }
        socket->write(bytes);
        socket->waitForBytesWritten();
        return *socket;
    }
};

} // namespace chargeonce::test
