#include "models/core/platform.h"
#include "tests/cli/cli_shop.h"
#include "tests/support/suite.h"

#include <QFile>
#include <QSemaphore>

using namespace chargeonce;
using namespace chargeonce::test;

class RefundCommandTest : public QObject {
    Q_OBJECT

    static QStringList refund(const QString& reference, const QStringList& more = {}) {
        return QStringList{"--json", "refund", reference, "--reason", "Charged twice", "--yes"} + more;
    }

    static Evidence pair() {
        return {{makeOrder(1, "order_1")},
                {makeCharge("order_1"), makeCharge("order_1_2", {.age = day - 1min})}};
    }

    static qsizetype postsTo(const SimulatedPaystack& paystack) {
        return std::ranges::count(paystack.requests(), "POST", &PaystackRequest::method);
    }

private slots:
    void eightRacingRefundsReturnOneCharge_data() {
        QTest::addColumn<QString>("orderReference");
        QTest::addColumn<QStringList>("charges");
        QTest::addColumn<int>("minor");
        QTest::addColumn<QString>("returned");
        const QStringList both{"order_1", "order_1_2"};
        const int whole = price;
        QTest::newRow("the order names the first") << "order_1" << both << whole << "order_1_2";
        QTest::newRow("the order names the second") << "order_1_2" << both << whole << "order_1";
        QTest::newRow("the order names neither") << "abandoned" << both << whole << "order_1_2";
        QTest::newRow("three halves")
            << "order_1" << both + QStringList{"order_1_3"} << whole / 2 << "order_1_3";
        QTest::newRow("tied to no order") << "abandoned" << QStringList{"a", "b"} << 700 << "b";
    }
    void eightRacingRefundsReturnOneCharge() {
        QFETCH(QString, orderReference);
        QFETCH(QStringList, charges);
        QFETCH(int, minor);
        QFETCH(QString, returned);
        CliShop shop;
        shop.put(makeOrder(1, orderReference));
        for (Duration age = day; const QString& reference : std::as_const(charges)) {
            shop.paystack.put(makeCharge(reference, {.minor = minor, .age = age -= 1min}));
        }
        const QStringList before = shop.snapshot();
        // Nobody's refund takes effect until everyone who is going to send one has read the charges.
        const auto senders = std::make_shared<QSemaphore>();
        int expected = 0;
        for (int number = 0; number < 8; ++number) {
            expected += charges.at(number % charges.size()) == returned ? 1 : 0;
        }
        shop.paystack.intercept([senders, expected](const PaystackRequest& request) {
            if (request.method == u"POST") {
                senders->release();
                senders->release(senders->tryAcquire(expected, 25'000) ? expected : 0);
            }
            return std::nullopt;
        });

        std::vector<std::unique_ptr<CliProcess>> processes;
        for (int number = 0; number < 8; ++number) {
            const QString profile = fill("%1.%2.toml", shop.profilePath(), number);
            shop.writeProfile(shop.database.url(), false,
                              fill("[workspace]\nurl = \"sqlite://%1.db\"", profile));
            QVERIFY(QFile::copy(shop.profilePath(), profile));
            const QString& reference = charges.at(number % charges.size());
            processes.push_back(std::make_unique<CliProcess>(
                QStringList{"--profile", profile} + refund(reference, {"--confirm-reference", reference}),
                shop.secrets));
        }
        QStringList outcomes;
        for (const auto& process : processes) {
            const CliResult result = process->finish();
            VERIFY_STATUS(result, result["reference"] == returned ? 0 : 1);
            outcomes.append(result["outcome"].toString());
        }
        QCOMPARE(outcomes.count("refunded"), 1);
        QCOMPARE(outcomes.count("already_refunded"), expected - 1);
        QCOMPARE(postsTo(shop.paystack), expected);
        for (const QString& reference : std::as_const(charges)) {
            const Charge charge = *shop.paystack.find(Reference(reference));
            QCOMPARE(charge.refunds.size(), reference == returned ? 1 : 0);
            QCOMPARE(charge.held().minor, reference == returned ? 0 : minor);
        }
        QCOMPARE(shop.snapshot(), before);
    }

    void withTheReplyDroppedPaystackSeesOnePost() {
        CliShop shop;
        shop.put(pair());
        shop.paystack.dropReplies(1);
        const CliResult result = shop.run(refund("order_1_2"));
        VERIFY_STATUS(result, 0);
        QCOMPARE(result["outcome"], "refunded");
        QCOMPARE(shop.run(refund("order_1_2"))["outcome"], "already_refunded");
        QCOMPARE(postsTo(shop.paystack), 1);
    }

    void aKilledRefundIsUnknownUntilTheNextScan() {
        CliShop shop;
        shop.put(pair());
        const auto arrived = std::make_shared<QSemaphore>();
        const auto killed = std::make_shared<QSemaphore>();
        shop.paystack.intercept([=](const PaystackRequest& request) {
            if (request.method == u"POST") {
                arrived->release();
                killed->tryAcquire(1, 60'000);
            }
            return std::nullopt;
        });
        const auto process = shop.start(refund("order_1_2"));
        QVERIFY(arrived->tryAcquire(1, 60'000));
        process->kill();
        QCOMPARE(process->finish().status, -1);
        killed->release();
        QTRY_COMPARE(postsTo(shop.paystack), 1);
        VERIFY_CONTAINS(shop.run({"audit", "--unknown"}).output, "refund order_1_2: OUTCOME UNKNOWN");

        const CliResult scanned = shop.run({"scan"});
        VERIFY_STATUS(scanned, 0);
        QCOMPARE(shop.json({"audit"}).each("entries", "outcome"), QStringList{"refunded"});
        QCOMPARE(postsTo(shop.paystack), 1);
    }

    void liveModeAndAnOrphanNeedTyping() {
        CliShop shop;
        SimulatedPaystack live(Mode::Live);
        live.put(with(makeCharge("stray"), [](Charge& charge) { charge.feesMinor = 17'500; }));
        shop.secrets.paystackKey = live.key();
        writePrivateFile(shop.profilePath(),
                         fill("[shop]\nurl = \"%1\"\n[paystack]\nmode = \"live\"\nbase_url = \"%2\"\n",
                              shop.database.url(), live.baseUrl().toString())
                             .toUtf8());
        const CliResult preview = shop.run({"refund", "stray", "--reason", "No order"});
        VERIFY_STATUS(preview, 0);
        for (const char* words :
             {"LIVE MODE", "₦5,000.00", "₦175.00", "--confirm-amount", "--confirm-reference"}) {
            VERIFY_CONTAINS(preview.output, words);
        }
        for (const QStringList& typed :
             {QStringList(), QStringList{"--confirm-amount", "5000"},
              QStringList{"--confirm-amount", "500", "--confirm-reference", "stray"},
              QStringList{"--confirm-amount", "5000", "--confirm-reference", "Stray"}}) {
            QCOMPARE(shop.run(refund("stray", typed)).status, 1);
        }
        QCOMPARE(postsTo(live), 0);
        QCOMPARE(shop.run(refund("stray",
                                 {"--confirm-amount", "5,000", "--confirm-reference", "stray"}))["outcome"],
                 "refunded");
        QCOMPARE(live.find(Reference("stray"))->held().minor, 0);
    }

    void theAuditIsSearchedAndExported() {
        CliShop shop;
        shop.put(pair());
        for (const QStringList& change :
             {refund("order_1"), QStringList{"keys", "purge"}, QStringList{"install"}, refund("order_1_2")}) {
            shop.run(change);
        }
        const auto outcomes = [&](const QStringList& filter) {
            return shop.json(QStringList{"audit"} + filter).each("entries", "outcome").join(' ');
        };
        QCOMPARE(shop.json({"audit"}).each("entries", "action").join(' '),
                 "refund install purge_keys refund");
        QCOMPARE(outcomes({"--action", "refund"}), "refunded kept");
        QCOMPARE(outcomes({"--search", "IS PENDING"}), "refunded");
        QCOMPARE(outcomes({"--to", "2020-01-01"}), "");

        QFile file(shop.profilePath() + ".csv");
        const CliResult written = shop.json({"audit", "--action", "refund", "--out", file.fileName()});
        VERIFY_STATUS(written, 0);
        QCOMPARE(written["rows"], 2);
        QVERIFY(file.open(QIODevice::ReadOnly));
        const QString sheet = file.readAll();
        for (const char* words : {"Charged twice", "order_1 is kept", "order_1_2 holds ₦0.00"}) {
            VERIFY_CONTAINS(sheet, words);
        }
    }
};

CHARGEONCE_SUITE(RefundCommandTest)
#include "refund_command_test.moc"
