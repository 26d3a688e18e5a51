#include "models/core/platform.h"
#include "models/core/service_files.h"
#include "models/keys/open_key_store.h"
#include "models/keys/redis_key_commands.h"
#include "models/profile/default_workspace.h"
#include "models/profile/profile_file.h"
#include "models/workspace/install.h"
#include "tests/support/default_shop.h"
#include "tests/support/history_rows.h"
#include "tests/support/suite.h"

#include <QDir>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

/// A PostgreSQL shop with a default workspace, and a second login.
struct TwoLogins : DefaultShop {
    TwoLogins() : DefaultShop(Dialect::Postgres) {
        setup.profile.workspaceUrl.reset();
        reader = setup;
        reader.profile.path += ".reader";
        reader.profile.shopUrl = database.readOnlyUrl();
    }

    void giveTheReaderItsOwnOrders() const {
        execute("CREATE SCHEMA reader AUTHORIZATION reader");
        execute("CREATE TABLE reader.orders (LIKE public.orders)");
        execute("GRANT SELECT ON reader.orders TO reader");
    }

    Setup reader;
};

QString keysOf(const Setup& setup) {
    return keysIn(Session(setup).workspace());
}

} // namespace

class OrdersSchemaTest : public QObject {
    Q_OBJECT

private slots:
    void loginsWithTheirOwnOrdersShareNothing() {
        const TwoLogins shop;
        shop.giveTheReaderItsOwnOrders();
        addKey(Session(shop.setup).workspace(), "k");
        QCOMPARE(keysOf(shop.reader), "");
        QCOMPARE(keysOf(shop.setup), "k");
        QVERIFY(redisPrefixesOf(shop.setup.profile).own != redisPrefixesOf(shop.reader.profile).own);
    }

    void loginsThatFindOneTableShareItsWorkspace() {
        TwoLogins shop;
        addKey(Session(shop.setup).workspace(), "k");
        QCOMPARE(keysOf(shop.reader), "k");
        shop.reader.credentials = {};
        shop.reader.profile.path += ".moved";
        QCOMPARE(keysOf(shop.reader), "k");
        shop.setup.profile.orders.table.name = "public.orders";
        QCOMPARE(keysOf(shop.setup), "k");
    }

    void whatWasStoredBeforeTheDatabaseAnsweredJoinsLater() {
        TwoLogins shop;
        shop.setup.credentials = shop.reader.credentials = {.databasePassword = Secret("wrong")};
        addKey(Session(shop.setup).workspace(), "a");
        addKey(Session(shop.reader).workspace(), "b");
        QCOMPARE(keysOf(shop.setup), "a");
        rememberOrdersSchema(shop.setup.profile, "public");
        QCOMPARE(keysOf(shop.setup), "a");
        rememberOrdersSchema(shop.reader.profile, "public");
        QCOMPARE(keysOf(shop.reader), "a b");
        QCOMPARE(keysOf(shop.setup), "a b");
    }

    void anOperatorWithAnotherLoginReadsTheServicesWorkspace() {
        const QTemporaryDir root;
        qputenv("CHARGEONCE_SERVICE_ROOT", root.path().toUtf8());
        const auto restore = qScopeGuard([] { qunsetenv("CHARGEONCE_SERVICE_ROOT"); });
        TwoLogins shop;
        QVERIFY(QDir().mkpath(serviceDataFolder()) && QDir().mkpath(serviceConfigFolder()));
        shop.setup.profile.path = serviceConfigFolder() + "/gateway.toml";
        saveProfile(shop.setup.profile);
        addKey(Session(shop.setup).workspace(), "k");
        QCOMPARE(keysOf(shop.reader), "k");
        QVERIFY(shop.reader.profile.workspaceLocation().database.startsWith(serviceDataFolder()));
    }

    void aSecondShopCannotInstallIntoTheFirstOnesWorkspace() {
        TwoLogins shop;
        shop.giveTheReaderItsOwnOrders();
        saveProfile(shop.setup.profile);
        Session first(shop.setup);
        install(first, [](const QString& /*activity*/) {});

        shop.setup.profile.orders.table.name = "reader.orders";
        Session second(shop.setup);
        addKey(second.workspace(), "k");
        VERIFY_CONTAINS(failureOf([&] { install(second, [](const QString& /*activity*/) {}); }).message(),
                        "serves the shop in schema public");
        QCOMPARE(keysIn(Workspace(shop.database.connection())), "");
    }
};

CHARGEONCE_SUITE(OrdersSchemaTest)
#include "orders_schema_test.moc"
