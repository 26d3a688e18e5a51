#pragma once

#include "models/keys/redis_link.h"

#include <QProcess>
#include <QTemporaryDir>

namespace chargeonce::test {

/// A redis-server of the test's own, on a free loopback port, for it to stop or misconfigure.
class OwnRedis {
public:
    /// `settings` follow those of a server that keeps its keys, and override them.
    explicit OwnRedis(QStringList settings = {});
    ~OwnRedis() { kill(); }
    Q_DISABLE_COPY_MOVE(OwnRedis)

    const QUrl& url() const { return m_url; }
    RedisReply run(const RedisCommand& command) const;
    void kill();
    /// Again on the same port and files.
    void start();

private:
    QStringList m_settings;
    QTemporaryDir m_folder;
    QUrl m_url;
    QProcess m_server;
};

} // namespace chargeonce::test
