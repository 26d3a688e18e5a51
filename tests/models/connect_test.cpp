#include "models/connect/shop_probe.h"
#include "models/findings/scan.h"
#include "models/fulfillment/rerun.h"
#include "models/profile/saved_profiles.h"
#include "tests/support/suite.h"
#include "tests/support/wild_shop.h"

using namespace chargeonce;
using test::WildShop;

namespace {

/// What the connect flow arrives at when every proposal is accepted.
Setup proposedFor(Setup setup) {
    ShopProbe probe(setup);
    Profile& profile = setup.profile;
    const TableProposal tables = probe.proposeTables(probe.testDatabase().tables);
    profile.orders = withProposedColumns(profile.orders, tables.orders, probe.describe(tables.orders));
    profile.webhooks = tables.markers.isEmpty() ? WebhooksMapping{.table = {{}, true}}
                                                : withProposedColumns(profile.webhooks, tables.markers,
                                                                      probe.describe(tables.markers));
    profile.orders = withStatuses(profile.orders, ShopProbe(setup).surveyStatuses());
    profile.orders.amountUnit = ShopProbe(setup).findAmountUnit().unit;
    profile = addProfile(profile);
    return setup;
}

QStringList findingsOf(const Setup& setup) {
    Session session(setup);
    const ScanReport report = scan(session, {});
    if (report.paystackFailure) {
        throw Failure(*report.paystackFailure);
    }
    QStringList lines;
    for (const Alert& alert : report.alerts) {
        const Finding& finding = alert.finding;
        if (!isOperational(finding.kind)) {
            lines.append(fill("%1 %2 %3", codeOf(finding.kind), toTexts(finding.references).join(','),
                              finding.amount));
        }
    }
    return lines;
}

/// The manual's block of SQL that starts with `opening`.
QString manualsSql(const QString& opening) {
    QFile manual(CHARGEONCE_SOURCE_DIR "/docs/connecting.md");
    manual.open(QFile::ReadOnly);
    const QString text = QString::fromUtf8(manual.readAll());
    return text.mid(text.indexOf(opening)).section("```", 0, 0);
}

} // namespace

class ConnectTest : public QObject {
    Q_OBJECT

private slots:
    void goesFromProposalToRepair_data() {
        QTest::addColumn<QString>("mapping");
        QTest::newRow("prisma") << "Order WebhookEvent major PAID,SHIPPED PENDING CANCELLED";
        QTest::newRow("laravel") << "payments paystack_events major successful pending failed";
        QTest::newRow("django") << "payments_payment  major true false ";
        QTest::newRow("django on postgres") << "payments_payment  major true false ";
        QTest::newRow("supabase") << "orders webhook_events minor paid pending failed,refunded";
        QTest::newRow("view") << "paystack_orders  major completed pending ";
    }
    void goesFromProposalToRepair() {
        WildShop shop(QTest::currentDataTag());
        Setup setup = proposedFor(shop.unmapped());
        const OrdersMapping& orders = setup.profile.orders;
        QVERIFY(orders.amountUnit);
        QTEST(fill("%1 %2 %3 %4 %5 %6", orders.table.name, setup.profile.webhooks.table.name,
                   codeOf(*orders.amountUnit), orders.fulfilled.join(','), orders.open.join(','),
                   orders.cancelled.join(',')),
              "mapping");

        const Order newest = ShopProbe(setup).sample().orders.at(0);
        QCOMPARE(newest.reference.text(), "stuck");
        QCOMPARE(newest.email.text(), "customer8@example.com");
        QVERIFY(std::chrono::abs(*newest.createdAt - shop.paystack().find(newest.reference)->createdAt) < 1s);
        QCOMPARE(findingsOf(setup), QStringList{"paid_not_fulfilled stuck ₦7,500.50"});

        Session reader(setup);
        QCOMPARE(test::failureOf([&] { rerunFulfillment(reader, newest.reference, "test"); }).kind(),
                 FailureKind::Refused);

        setup.profile.shopUrl = shop.ownerUrl();
        setup.profile.writable = true;
        Session writer(setup);
        QCOMPARE(rerunFulfillment(writer, Reference("walked-away"), "test").outcome, RepairOutcome::NotPaid);
        const RepairReport repair = rerunFulfillment(writer, newest.reference, "The webhook was lost");
        QVERIFY2(repair.outcome == RepairOutcome::Fulfilled, qPrintable(repair.summary));
        QCOMPARE(ShopProbe(setup).sample().orders.at(0).status, orders.fulfilled.first());
        QCOMPARE(findingsOf(setup), QStringList());
    }

    void theManualsGrantsAreEnough_data() { test::addDialectRows({Dialect::Postgres, Dialect::MySql}); }
    void theManualsGrantsAreEnough() {
        QFETCH(Dialect, dialect);
        const bool isPostgres = dialect == Dialect::Postgres;
        WildShop shop(isPostgres ? "plain on postgres" : "plain on mysql");
        Connection& owner = shop.database().connection();
        Setup setup = shop.unmapped();
        const QString login = setup.profile.shopUrl.user = "least_" + owner.url().database.right(16);
        const auto grant = [&](QString script) {
            script.replace("chargeonce", login).replace("shop.", owner.url().database + '.');
            script.replace("…", shop.database().password().reveal());
            for (const QString& statement : script.trimmed().split(';', Qt::SkipEmptyParts)) {
                owner.execute(statement);
            }
        };
        const auto dropLogin = qScopeGuard([&] {
            attempt([&] {
                grant(isPostgres ? "DROP OWNED BY chargeonce; DROP ROLE chargeonce" : "DROP USER chargeonce");
            });
        });
        const QStringList scripts =
            manualsSql(isPostgres ? "CREATE ROLE" : "CREATE USER").split("-- For repairs:");

        grant(scripts.at(0));
        setup = proposedFor(setup);
        QCOMPARE(findingsOf(setup).size(), 1);
        grant(scripts.at(1));
        setup.profile.writable = true;
        Session session(setup);
        QCOMPARE(rerunFulfillment(session, Reference("stuck"), "test").outcome, RepairOutcome::Fulfilled);
        QCOMPARE(owner.integer("SELECT count(*) FROM processed_webhooks"), 1);
    }

    void leavesTheUnitToAPersonWhenRowsDoNotSettleIt_data() {
        QTest::addColumn<QString>("change");
        QTest::addColumn<QString>("explanation");
        const auto row = [](const char* change, const char* explanation) {
            QTest::newRow(explanation) << change << explanation;
        };
        row("DELETE FROM payments_payment", "nothing can be compared");
        row("DELETE FROM payments_payment WHERE id > 1", "Only one order");
        row("UPDATE payments_payment SET ref = 'x' || ref", "knows none of 8 recent references");
        row("UPDATE payments_payment SET amount = 3", "differs in either unit");
        row("UPDATE payments_payment SET amount = amount * 100 WHERE id % 2 = 0", "others in minor units");
    }
    void leavesTheUnitToAPersonWhenRowsDoNotSettleIt() {
        QFETCH(QString, change);
        QFETCH(QString, explanation);
        WildShop shop("django");
        const Setup setup = proposedFor(shop.unmapped());
        shop.database().connection().execute(change);
        const UnitFinding finding = ShopProbe(setup).findAmountUnit();
        QVERIFY(!finding.unit);
        VERIFY_CONTAINS(finding.explanation, explanation);
    }

    void oneMischargedOrderDoesNotTurnTheUnit() {
        WildShop shop("django");
        shop.database().connection().execute(
            "UPDATE payments_payment SET amount = amount * 100 WHERE id = 6");
        QCOMPARE(proposedFor(shop.unmapped()).profile.orders.amountUnit, AmountUnit::Major);
    }

    void namesWhatIsMissingOrWrong() {
        WildShop shop("supabase");
        const Setup good = proposedFor(shop.unmapped());
        const auto messageAfter = [&](const std::function<void(Setup&)>& change, auto look) {
            Setup setup = good;
            change(setup);
            return test::failureOf([&] { std::invoke(look, ShopProbe(setup)); }).message();
        };
        const auto sample = &ShopProbe::sample;
        VERIFY_CONTAINS(messageAfter([](Setup& s) { s.profile.orders.table.name = "ordres"; }, sample),
                        "ordres");
        VERIFY_CONTAINS(messageAfter([](Setup& s) { s.profile.orders.email.name = "mail"; }, sample),
                        "orders.email");
        VERIFY_CONTAINS(messageAfter([](Setup& s) { s.credentials.databasePassword = Secret("wrong"); },
                                     &ShopProbe::testDatabase),
                        "password");
        shop.paystack().clearRequests();
        VERIFY_CONTAINS(messageAfter([](Setup& s) { s.credentials.paystackKey = Secret("sk_live_1"); },
                                     &ShopProbe::testKey),
                        "is a live key");
        QVERIFY(shop.paystack().requests().empty());
        VERIFY_CONTAINS(messageAfter([](Setup& s) { s.credentials.paystackKey = Secret("sk_test_1"); },
                                     &ShopProbe::testKey),
                        "key");
    }

    void refusesAColumnThatIsNoStatus() {
        WildShop shop("django");
        Setup setup = proposedFor(shop.unmapped());
        shop.database().connection().execute(
            "INSERT INTO payments_payment SELECT NULL, a.ref || b.ref, '', 1, 0, a.date_created "
            "FROM payments_payment a, payments_payment b");
        setup.profile.orders.status = setup.profile.orders.reference;
        VERIFY_CONTAINS(test::failureOf([&] { ShopProbe(setup).surveyStatuses(); }).message(),
                        "not a status");
    }

    void saysWhenRowSecurityHidesTheOrders() {
        WildShop shop("supabase");
        Connection& owner = shop.database().connection();
        owner.execute("ALTER TABLE orders ENABLE ROW LEVEL SECURITY");
        VERIFY_CONTAINS(test::failureOf([&] { proposedFor(shop.unmapped()); }).message(),
                        "row-level security");
        owner.execute(fill("CREATE POLICY reader ON orders FOR SELECT TO %1 USING (true)",
                           shop.database().readOnlyUrl().user));
        QCOMPARE(proposedFor(shop.unmapped()).profile.orders.amountUnit, AmountUnit::Minor);
    }
};

CHARGEONCE_SUITE(ConnectTest)
#include "connect_test.moc"
