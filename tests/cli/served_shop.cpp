#include "tests/cli/served_shop.h"

#include "app/sandbox/paystack_json.h"
#include "models/core/collections.h"
#include "models/delivery/signing.h"
#include "models/paystack/webhook_event.h"
#include "models/profile/profile_file.h"

#include <QRegularExpression>
#include <QTest>

#include <latch>
#include <thread>

namespace chargeonce::test {

void ShopEndpoint::hold(bool isHolding) {
    const std::scoped_lock lock(m_mutex);
    m_isHolding = isHolding;
    m_released.notify_all();
}

std::vector<ServerRequest> ShopEndpoint::received(const QByteArray& path) {
    const std::scoped_lock lock(m_mutex);
    return filtered(m_requests, [&](const ServerRequest& request) { return request.path == path; });
}

ServerResponse ShopEndpoint::answer(const ServerRequest& request) {
    std::unique_lock lock(m_mutex);
    const int answer = status;
    m_requests.push_back(request);
    m_released.wait(lock, [this] { return !m_isHolding; });
    return {answer};
}

ServeProcess::ServeProcess(const QString& profilePath, const Credentials& secrets) : m_secrets(secrets) {
    m_process.setProcessEnvironment(environmentWith(secrets));
    m_process.setProcessChannelMode(QProcess::MergedChannels);
    m_process.setStandardOutputFile(m_folder.filePath("log"));
    m_process.start(CHARGEONCE_BIN_DIR "/chargeonce-cli", {"--profile", profilePath, "serve"});
    static const QRegularExpression listening(R"(istening on (http://127\.0\.0\.1:\d+)\D)");
    const bool hasSettled = QTest::qWaitFor(
        [&] {
            m_url = listening.match(log()).captured(1);
            return !m_url.isEmpty() || m_process.state() == QProcess::NotRunning;
        },
        60'000);
    if (!hasSettled || m_url.isEmpty()) {
        kill();
        throw Failure(FailureKind::Invalid, log());
    }
}

void ServeProcess::kill() {
    m_process.kill();
    m_process.waitForFinished();
}

QString ServeProcess::log() const {
    QFile file(m_folder.filePath("log"));
    return file.open(QFile::ReadOnly) ? QString(file.readAll()) : QString();
}

HttpResponse ServeProcess::send(const QString& target, const std::optional<QByteArray>& body,
                                const QList<QByteArray>& headers) const {
    return attempt([&] { return HttpClient().send({QUrl(m_url + target), headers, body}); })
        .value_or(HttpResponse());
}

int ServeProcess::webhook(const QByteArray& body) const {
    return send("/webhooks/paystack", body,
                {"Content-Type: application/json",
                 "x-paystack-signature: " + webhookSignature(m_secrets.paystackKey, body)})
        .status;
}

HttpResponse ServeProcess::checkout(int order) const {
    const QByteArray token = checkoutToken(m_secrets, OrderId(toText(order)), currentTime() + 1h);
    return send("/checkout", R"({"amount":1,"token":")" + token + "\"}", {"Content-Type: application/json"});
}

ServedShop::ServedShop(Dialect dialect) : CliShop(dialect) {
    if (const CliResult installed = run({"install"}); installed.status != 0) {
        throw Failure(FailureKind::Invalid, installed.errors);
    }
    configure(deliveryUrlLine());
}

void ServedShop::configure(const QString& delivery) const {
    writeProfile(database.url(), true,
                 fill("[workspace]\nurl = \"shop\"\n[orders]\namount_unit = \"minor\"\n[gateway]\n"
                      "listen = \"127.0.0.1:0\"\nupstream = \"%1\"\n[delivery]\n%2",
                      endpoint.url(), delivery));
}

Setup ServedShop::setup() const {
    return {loadProfile(profilePath()), secrets};
}

QByteArray ServedShop::sell(int id) {
    addOrder(id, "pending");
    return paystack_json::chargeSuccessEvent(paystack.put(chargeFor(id)));
}

QString ServedShop::cell(const QString& sql) const {
    return database.connection().text(Workspace(database.connection()).sql(sql)).value_or("NULL");
}

bool ServedShop::isIdle() const {
    return cell("SELECT 1 FROM @webhook_events WHERE state = 'waiting' UNION ALL "
                "SELECT 1 FROM @deliveries WHERE state = 'waiting'") == u"NULL";
}

void atOnce(int threads, const std::function<void(int)>& work) {
    std::latch ready(threads);
    std::vector<std::jthread> running;
    running.reserve(threads);
    for (int index = 0; index < threads; ++index) {
        running.emplace_back([&, index] {
            ready.arrive_and_wait();
            work(index);
        });
    }
}

} // namespace chargeonce::test
