#include "app/http/http_server.h"
#include "tests/support/suite.h"

#include <QProcess>
#include <QStandardPaths>
#include <QTemporaryDir>

#include <unistd.h>

#include <atomic>
#include <mutex>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

ServerResponse fileResponse(const QString& path, const QByteArray& type) {
    QFile file(CHARGEONCE_SOURCE_DIR + path);
    file.open(QFile::ReadOnly);
    return {200, {{"Content-Type", type}}, file.readAll()};
}

/// Fails in three ways, then gives a link.
struct FlakyShop {
    static constexpr int droppedStep = 1;

    std::mutex mutex;
    QByteArrayList keys;
    QByteArrayList bodies;
    QByteArrayList seen;
    std::atomic<bool> isAtPaymentPage = false;
    HttpServer server{[this](const ServerRequest& request) { return answer(request); }};

    std::optional<ServerResponse> answer(const ServerRequest& request) {
        const std::scoped_lock lock(mutex);
        std::optional response = ServerResponse{200, {}, "ok"};
        if (request.path == "/") {
            response = fileResponse("/tests/data/pay_button.html", "text/html");
        } else if (request.path == "/pay-button.js") {
            response = fileResponse("/resources/pay-button/pay-button.js", "text/javascript");
        } else if (request.path == "/saw") {
            seen.append(request.body);
        } else if (request.path == "/pay") {
            isAtPaymentPage = true;
        } else if (request.path == "/checkout") {
            // Chromium itself may send a dropped request again, so that step lasts until the page reports.
            if (seen.size() != droppedStep || keys.size() == droppedStep) {
                keys.append(request.header("Idempotency-Key"));
                bodies.append(request.body);
            }
            const std::array<std::optional<ServerResponse>, 4> script{
                problemResponse(503, "Down", "<b>Try again.</b>"), std::nullopt,
                ServerResponse{400, {}, R"({"message":"Out of stock."})"},
                ServerResponse{
                    200, {}, R"({"authorization_url":"http://)" + request.header("Host") + "/pay\"}"}};
            response = script.at(std::min<qsizetype>(seen.size(), 3));
        }

        return response;
    }
};

} // namespace

class PayButtonTest : public QObject {
    Q_OBJECT

private slots:
    void blocksDoubleClicksKeepsItsKeyAndRecovers() {
        const QString chromium = QStandardPaths::findExecutable("chromium");
        QVERIFY2(!chromium.isEmpty(), "Install Debian's chromium package.");
        FlakyShop shop;
        const QTemporaryDir home;
        QStringList arguments{"--headless",
                              "--disable-gpu",
                              "--disable-quic",
                              "--no-first-run",
                              "--disable-background-networking",
                              "--disable-component-update",
                              "--disable-sync",
                              "--no-proxy-server",
                              "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                              "--user-data-dir=" + home.path()};
        if (geteuid() == 0) {
            arguments.append("--no-sandbox");
        }
        QProcess browser;
        browser.start(chromium, arguments << shop.server.url("/").toString());
        const auto stop = qScopeGuard([&] {
            browser.terminate();
            browser.waitForFinished();
        });
        QVERIFY2(QTest::qWaitFor([&] { return shop.isAtPaymentPage.load(); }, 60'000),
                 browser.readAllStandardError());

        const std::scoped_lock lock(shop.mutex);
        QCOMPARE(
            shop.seen,
            (QByteArrayList{"true false <b>Try again.</b>",
                            "true false We could not reach the shop. Check your connection, then try again.",
                            "true false Out of stock."}));
        QCOMPARE(shop.bodies, QByteArrayList(4, R"({"token":"7.token"})"));
        QCOMPARE(shop.keys[0].size(), 32);
        QCOMPARE(shop.keys[1], shop.keys[0]);
        QCOMPARE(shop.keys[2], shop.keys[0]);
        QVERIFY(shop.keys[3] != shop.keys[0]);
    }
};

CHARGEONCE_SUITE(PayButtonTest)
#include "pay_button_test.moc"
