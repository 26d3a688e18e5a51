#include "tests/support/own_redis.h"

#include <QTcpServer>

namespace chargeonce::test {

OwnRedis::OwnRedis(QStringList settings) : m_settings(std::move(settings)) {
    QTcpServer finder;
    finder.listen(QHostAddress::LocalHost);
    m_url = fill("redis://127.0.0.1:%1", finder.serverPort());
    finder.close();
    start();
}

void OwnRedis::start() {
    m_server.start("redis-server", QStringList{"--bind", "127.0.0.1", "--port", toText(m_url.port()), "--dir",
                                               m_folder.path(), "--appendonly", "yes", "--appendfsync",
                                               "always", "--save", ""} +
                                       m_settings);
    for (QByteArray log; !log.contains("Ready to accept connections"); log += m_server.readAll()) {
        if (!m_server.waitForReadyRead()) {
            throw std::runtime_error("redis-server did not start. " + log.toStdString());
        }
    }
}

void OwnRedis::kill() {
    m_server.kill();
    m_server.waitForFinished();
}

RedisReply OwnRedis::run(const RedisCommand& command) const {
    return RedisLink({.url = m_url, .mustKeepKeys = false}).change(command);
}

} // namespace chargeonce::test
