#include "models/core/crypto.h"
#include "models/keys/key_record.h"
#include "models/keys/reference_keys.h"
#include "models/keys/request_identity.h"
#include "tests/support/suite.h"

#include <random>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

QString fingerprint(const QByteArray& body, const QByteArray& type = "Application/JSON; charset=utf-8") {
    return fingerprintOf({.headers = {{"Content-Type", type}}, .body = body}).hash;
}

KeyId keyOf(const QByteArray& header) {
    return keyIdOf({.method = "POST", .path = "/", .headers = {{"Idempotency-Key", header}}});
}

} // namespace

class KeyIdentityTest : public QObject {
    Q_OBJECT

private slots:
    void keyOrderAndWhiteSpaceDoNotCount() {
        QCOMPARE(fingerprint(R"({"a":[1,{"x":null,"y":true}],"b":"c","n":123456789012345678901234567890})"),
                 fingerprint("\n{ \"n\": 123456789012345678901234567890 , \"b\" : \"c\",\r\n\t\"a\": [ 1 , "
                             "{ \"y\": true , \"x\": null } ] }\n"));
        QCOMPARE(fingerprint("[ ]", "application/merge-patch+json"), fingerprint("[]"));
    }

    void storedFingerprintsStillMatch() {
        QCOMPARE(fingerprint(R"({"bb":[1.0,"é"],"a":{},"a":null})"),
                 sha256("q0:o38:k1:ao0:k1:at4:nullk2:bba11:t3:1.0s2:é").toHex());
        QCOMPARE(fingerprint("[1,"), sha256("q0:b3:[1,").toHex());
    }

    void everythingElseCounts() {
        const QByteArrayList bodies =
            QByteArray(
                "{\"a\":1}|{\"a\":1.0}|{\"a\":1e0}|{\"a\":\"1\"}|{\"a\":[1]}|{\"a\":1}{\"b\":2}|"
                "{\"a\":1}{\"b\":3}|{\"a\":1,\"a\":2}|{\"a\":2,\"a\":1}|{\"a\":\"x y\"}|{\"a\":\"xy\"}|"
                "[\"ab\",\"c\"]|[\"a\",\"bc\"]|[1,2]|[2,1]|[12]|[1 2]|[[1],2]|[[1,2]]|[9007199254740992]|"
                "[9007199254740993]|[1],[2]|[1],[3]|[1]|{}|[]||1|2|{|{\"a\":|[\"\xff\"]|[\"\xfe\"]|"
                "[\"\\ud800\"]|[\"\\ud801\"]|[true]|[false]|[1\v]|[1\f]")
                .split('|');
        std::map<QString, QByteArray> seen;
        for (const QByteArray& body : bodies) {
            const auto [entry, isNew] = seen.emplace(fingerprint(body), body);
            QVERIFY2(isNew, body + " and " + entry->second);
        }
        QVERIFY(fingerprint("[ 1]", "text/plain") != fingerprint("[1]", "text/plain"));
        QVERIFY(fingerprintOf({.query = "a", .body = "b"}).hash != fingerprintOf({.query = "ab"}).hash);
    }

    void aDamagedBodyNeverPassesForTheWholeOne() {
        const QByteArray whole = R"({"a":[1,{"x":null,"y":"z"},[]],"b":{"c":-2.5,"d":{}},"e":true})";
        const QByteArray letters = "{}[],:\"\\1t";
        std::mt19937 random(2027); // NOLINT(bugprone-random-generator-seed): a failure must repeat.
        for (int round = 0; round < 20000; ++round) {
            QByteArray damaged = whole;
            for (auto cuts = 1 + random() % 3; cuts > 0; --cuts) {
                damaged.replace(static_cast<qsizetype>(random() % damaged.size()),
                                static_cast<qsizetype>(random() % 3),
                                letters.mid(static_cast<qsizetype>(random() % (letters.size() + 3)), 1));
            }
            QVERIFY2(damaged == whole || fingerprint(damaged) != fingerprint(whole), damaged);
        }
    }

    void refusesDeepJson() {
        const auto nested = [](int depth) { return QByteArray(depth, '[') + '1' + QByteArray(depth, ']'); };
        QCOMPARE(fingerprint(nested(maxJsonDepth)), fingerprint(' ' + nested(maxJsonDepth)));
        for (const int depth : {maxJsonDepth + 1, 400000}) {
            VERIFY_CONTAINS(failureOf([&] { fingerprint(nested(depth)); }).message(), "64 levels");
        }
    }

    void readsTheKey() {
        QCOMPARE(keyOf(" \"a\\\"b\\\\\" ").key, "a\"b\\");
        QCOMPARE(keyOf(QByteArray(255, 'k')).key.size(), 255);
        for (const QByteArray& wrong : QByteArrayList{"", "\"\"", QByteArray(256, 'k'), "a\tb", "\xc3\xa9"}) {
            VERIFY_CONTAINS(failureOf([&] { keyOf(wrong); }).message(), "Idempotency-Key");
        }
        const ServerRequest repeated{.headers = {{"Idempotency-Key", "a"}, {"idempotency-key", "b"}}};
        VERIFY_CONTAINS(failureOf([&] { keyIdOf(repeated); }).message(), "repeated");
    }

    void aMultipartBoundaryDoesNotCount() {
        const auto form = [](const QByteArray& edge, const QByteArray& content, const QByteArray& parameter) {
            return fingerprint("--" + edge + "\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\n" +
                                   content + "\r\n--" + edge + "--\r\n",
                               "Multipart/Form-Data; " + parameter);
        };
        const QByteArray content = "see --edgeA\r\n--edgeAgain";
        const QString first = form("edgeA", content, "boundary=edgeA");
        QCOMPARE(form("----Form 7;x", content, "charset=utf-8; BOUNDARY=\"----Form 7;x\"; a=b"), first);
        QVERIFY(form("edgeB", "see --edgeB\r\n--edgeBgain", "boundary=edgeB") != first);
        QVERIFY(form("edgeA", content + ' ', "boundary=edgeA") != first);
        for (const QByteArray wrong : {"boundary=other", "boundary=", "a=b"}) {
            QVERIFY(form("edgeA", "1", wrong) != form("edgeA", "2", wrong));
            QVERIFY(form("edgeA", "1", wrong) != form("edgeB", "1", wrong));
        }
    }

    void judgesAReference() {
        const auto judged = [](OrderState state, const QString& status, bool hasMarker = false) {
            const Charge charge{.status = status, .amount = {500, Currency::naira()}};
            return judgeReference({.state = state}, status.isEmpty() ? std::nullopt : std::optional(charge),
                                  hasMarker ? std::optional(Marker()) : std::nullopt);
        };
        using enum OrderState;
        QCOMPARE(judged(Fulfilled, "success").state, KeyState::Completed);
        QCOMPARE(judged(Fulfilled, "abandoned").state, KeyState::Failed);
        QCOMPARE(judged(Cancelled, "success").state, KeyState::Failed);
        QCOMPARE(judged(Open, "failed").state, KeyState::Failed);
        QCOMPARE(judged(Open, "reversed").state, KeyState::Failed);
        QCOMPARE(judged(Open, "abandoned").state, KeyState::Pending);
        QCOMPARE(judged(Open, "success").state, KeyState::Pending);
        VERIFY_CONTAINS(judged(Open, "success").explanation, "no webhook");
        VERIFY_CONTAINS(judged(Open, "success", true).explanation, "still open");
        VERIFY_CONTAINS(judged(Fulfilled, "").explanation, "not checked");
        VERIFY_CONTAINS(judged(Unknown, "success").explanation, "Not checked");
    }
};

CHARGEONCE_SUITE(KeyIdentityTest)
#include "key_identity_test.moc"
