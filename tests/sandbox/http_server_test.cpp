#include "app/sandbox/simulated_paystack.h"
#include "models/net/http_client.h"
#include "tests/support/suite.h"

#include <QTcpSocket>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

std::optional<ServerResponse> echo(const ServerRequest& request) {
    if (request.path == "/throw") {
        throw std::runtime_error("private detail");
    }
    if (request.path == "/split") {
        return ServerResponse{200, {{"A", "b\r\nInjected: 1"}}};
    }
    if (request.path == "/drop") {
        return std::nullopt;
    }
    return ServerResponse{200, {}, '<' + request.path + '|' + request.query + '|' + request.body + '>'};
}

/// Everything that the server says until it closes the connection.
QByteArray exchange(const HttpServer& server, const QByteArray& bytes) {
    QTcpSocket socket;
    socket.connectToHost(server.url().host(), server.url().port());
    socket.write(bytes);
    return socket.waitForDisconnected() ? socket.readAll() : "left open";
}

QByteArray get(const QByteArray& target, const QByteArray& headers = {}) {
    return "GET " + target + " HTTP/1.1\r\nConnection: close\r\n" + headers + "\r\n";
}

} // namespace

class HttpServerTest : public QObject {
    Q_OBJECT

private slots:
    void servesSeveralRequestsOnOneConnection() {
        const HttpServer server(echo);
        const QByteArray answers = exchange(
            server,
            "POST /a?x=%20 HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nh\r\n1\r\ni\r\n0\r\n\r\n"
            "POST /b HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\nok"
            "HEAD /head HTTP/1.1\r\n\r\n" +
                get("/c"));
        for (const char* part : {"</a|x=%20|hi>", "100 Continue", "</b||ok>", "</c||>"}) {
            VERIFY_CONTAINS(answers, part);
        }
        QVERIFY(!answers.contains("/head"));
    }

    void refusesWhatIsPastItsLimits() {
        const HttpServer server(echo, {.maxHeaderBytes = 1000, .maxBodyBytes = 4});
        VERIFY_CONTAINS(exchange(server, get("/", "A: " + QByteArray(2000, 'a') + "\r\n")), "HTTP/1.1 431");
        VERIFY_CONTAINS(exchange(server, "POST / HTTP/1.1\r\nContent-Length: 5\r\n\r\n"), "HTTP/1.1 413");
        VERIFY_CONTAINS(exchange(server, "POST / HTTP/1.1\r\nContent-Length: 5\r\n\r\n12345"),
                        "HTTP/1.1 413");
        VERIFY_CONTAINS(
            exchange(server, "POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n5\r\n12345\r\n"),
            "HTTP/1.1 413");
        VERIFY_CONTAINS(exchange(server, "nonsense\r\n\r\n"), "HTTP/1.1 400");
        QCOMPARE(exchange(HttpServer(echo, {.idleTimeout = 50ms}), "GET /"), "");

        const HttpServer narrow(echo, {.maxConnections = 1});
        HttpClient holder;
        QCOMPARE(holder.send({narrow.url()}).status, 200);
        VERIFY_CONTAINS(exchange(narrow, get("/")), "HTTP/1.1 503");
    }

    void containsAHandlersMistakes() {
        const HttpServer server(echo);
        for (const char* path : {"/throw", "/split"}) {
            const QByteArray answer = exchange(server, get(path));
            VERIFY_CONTAINS(answer, "HTTP/1.1 500");
            QVERIFY(!answer.contains("private") && !answer.contains("Injected"));
        }
        QCOMPARE(exchange(server, get("/drop")), "");
    }

    void namesAPortThatIsTakenAndFreesItsOwn() {
        auto first = std::make_unique<HttpServer>(echo);
        const QUrl url = first->url();
        const ServerOptions samePort{.port = static_cast<std::uint16_t>(url.port())};
        VERIFY_CONTAINS(failureOf([&] { const HttpServer second(echo, samePort); }).message(),
                        toText(url.port()));
        first.reset();
        QCOMPARE(HttpServer(echo, samePort).url(), url);
    }

    void theSimulatedPaystackTakesAReferenceOnce() {
        SimulatedPaystack paystack;
        const HttpRequest initialize{
            .url = paystack.baseUrl().resolved(QUrl("/transaction/initialize")),
            .headers = {"Authorization: Bearer " + paystack.key().reveal()},
            .body =
                R"({"email":"a@example.com","amount":150000000,"reference":"r","metadata":{"order_id":7}})"};
        HttpClient client;
        VERIFY_CONTAINS(client.send(initialize).body, "authorization_url");
        const HttpResponse repeat = client.send(initialize);
        QCOMPARE(repeat.status, 400);
        VERIFY_CONTAINS(repeat.body, "duplicate_reference");
        const Charge charge = *paystack.find(Reference("r"));
        QCOMPARE(charge.status, "abandoned");
        QCOMPARE(charge.amount.minor, 150000000);
        QCOMPARE(charge.metadataOrderId, OrderId("7"));
    }
};

CHARGEONCE_SUITE(HttpServerTest)
#include "http_server_test.moc"
