#include "models/core/platform.h"
#include "models/profile/shop_identity.h"
#include "tests/support/suite.h"

#include <QTemporaryDir>

using namespace chargeonce;

namespace {

QString identityOf(const QString& url, const QString& table = "orders", Mode mode = Mode::Test) {
    return shopIdentity(
        {.shopUrl = parseDatabaseUrl(url).url, .paystack = {.mode = mode}, .orders = {.table = {table}}});
}

} // namespace

class ShopIdentityTest : public QObject {
    Q_OBJECT

private slots:
    void neverChanges() {
        QCOMPARE(identityOf("postgresql://db.example/shop", "public.orders"), "9e74e43e6cdb6842");
    }

    void isTheSameHoweverTheShopIsReached() {
        const QString shop = identityOf("postgresql://app@localhost/shop");
        QCOMPARE(identityOf("postgres://app@127.0.0.1:5432/shop?sslmode=require"), shop);
        QCOMPARE(identityOf("postgresql://app@localhost/shop?host=/var/run/postgresql"), shop);
        QCOMPARE(identityOf("postgresql://app@localhost/shop?schema=public", "\"Orders\""),
                 identityOf("postgresql://support@localhost/shop", "public.orders"));
        QCOMPARE(identityOf("mysql://DB.example/wp", "`wp`.`wp_orders`"),
                 identityOf("mariadb://db.example:3306/wp", "wp_orders"));
        QCOMPARE(identityOf("postgresql://postgres.abc@aws-0.pooler.supabase.com:6543/postgres"),
                 identityOf("postgresql://postgres@db.abc.supabase.co/postgres"));
        QCOMPARE(identityOf("postgresql://ep-a-1-pooler.eu.aws.neon.tech/shop"),
                 identityOf("postgresql://ep-a-1.eu.aws.neon.tech/shop"));

        const QTemporaryDir folder;
        createPrivateFile(folder.filePath("shared/shop.db"));
        QVERIFY(QFile::link(folder.filePath("shared"), folder.filePath("current")));
        QCOMPARE(identityOf("sqlite://" + folder.filePath("current/shop.db")),
                 identityOf("sqlite://" + folder.filePath("shared/shop.db")));
    }

    void differsBetweenShopsAndModes() {
        QStringList identities{identityOf("postgresql://localhost/shop"),
                               identityOf("postgresql://localhost/shop", "orders", Mode::Live),
                               identityOf("postgresql://localhost/shop", "wp2_orders"),
                               identityOf("postgresql://localhost/other"),
                               identityOf("postgresql://acme@localhost/shop"),
                               identityOf("postgresql://beta@localhost/shop"),
                               identityOf("postgresql://localhost/shop?options=-csearch_path%3Dcommon,acme"),
                               identityOf("postgresql://localhost/shop?options=-csearch_path%3Dcommon,beta"),
                               identityOf("postgresql://localhost:5433/shop"),
                               identityOf("postgresql://db.example/shop"),
                               identityOf("postgresql://localhost/shop?host=/srv/second"),
                               identityOf("postgresql://localhost/shop?schema=acme"),
                               identityOf("postgresql://localhost/shop?options=-c%20search_path%3Dbeta"),
                               identityOf("postgresql://postgres.abc@aws-0.pooler.supabase.com/postgres"),
                               identityOf("postgresql://postgres.xyz@aws-0.pooler.supabase.com/postgres"),
                               identityOf("sqlite:///srv/a/shop.db"),
                               identityOf("sqlite:///srv/b/shop.db")};
        QCOMPARE(identities.removeDuplicates(), 0);
    }
};

CHARGEONCE_SUITE(ShopIdentityTest)
#include "shop_identity_test.moc"
