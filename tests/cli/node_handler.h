#pragma once

#include "tests/cli/cli_shop.h"

#include <QFile>
#include <QTcpServer>

namespace chargeonce::test {

/// An Express webhook handler as merchants write them, on a PostgreSQL shop. It is not ours to ship, so it is
/// run from beside the source tree.
class NodeHandler {
public:
    static constexpr auto script = CHARGEONCE_SOURCE_DIR "/../shared/peers/webhook-peer.js";
    static constexpr auto needs =
        "Needs ../shared/peers/webhook-peer.js, and Node with express and pg on NODE_PATH.";

    static bool isAvailable() {
        return QFile::exists(script) &&
               QProcess::execute(
                   "node", {"-e", "try { require('express'); require('pg') } catch { process.exit(1) }"}) ==
                   0;
    }

    NodeHandler(const CliShop& shop, const QString& flaw) {
        QTcpServer free;
        free.listen(QHostAddress::LocalHost);
        const QString port = toText(free.serverPort());
        free.close();
        m_site = "http://127.0.0.1:" + port;
        QProcessEnvironment variables = environmentWith(shop.secrets);
        variables.insert("PORT", port);
        variables.insert("FLAW", flaw);
        variables.insert("DATABASE_URL", toText(shop.database.url()));
        variables.insert("PGPASSWORD", shop.database.password().reveal());
        m_node.setProcessEnvironment(variables);
        m_node.start("node", {script});
    }
    ~NodeHandler() {
        m_node.kill();
        m_node.waitForFinished();
    }
    Q_DISABLE_COPY_MOVE(NodeHandler)

    QString endpoint() const { return m_site + "/webhooks/paystack"; }
    /// How often it delivered each reference, as JSON; empty until it listens.
    QByteArray deliveries() const {
        return attempt([this] { return HttpClient().send({QUrl(m_site + "/deliveries")}).body; })
            .value_or(QByteArray());
    }

private:
    QString m_site;
    QProcess m_node;
};

} // namespace chargeonce::test
