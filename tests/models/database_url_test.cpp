#include "models/storage/database_url.h"
#include "tests/support/suite.h"

using namespace chargeonce;

class DatabaseUrlTest : public QObject {
    Q_OBJECT

private slots:
    void readsWhatPeoplePaste_data() {
        QTest::addColumn<QString>("pasted");
        QTest::addColumn<QString>("stored");
        QTest::addColumn<QString>("password");
        QTest::newRow("plain") << "postgres://support@db.example/shop"
                               << "postgresql://support@db.example:5432/shop" << "";
        QTest::newRow("env line") << " export "
                                     "DATABASE_URL=\"postgresql://a.b:pw@db.example:6543/"
                                     "shop?pgbouncer=true&connection_limit=1&schema=app\"\n"
                                  << "postgresql://a.b@db.example:6543/shop?schema=app" << "pw";
        QTest::newRow("raw password") << "mysql://root:p@ss/w?r#d:@db.example/shop"
                                      << "mysql://root@db.example:3306/shop" << "p@ss/w?r#d:";
        QTest::newRow("escapes") << "'mariadb://a%40b:100%25@[::1]:3307/my%20shop?ssl-mode=REQUIRED'"
                                 << "mysql://a%40b@[::1]:3307/my%20shop?sslmode=require" << "100%";
        QTest::newRow("socket") << "postgresql:///shop?host=/run/postgresql&password=pw"
                                << "postgresql://%2Frun%2Fpostgresql:5432/shop" << "pw";
        QTest::newRow("file") << "sqlite:////srv/my shop.db" << "sqlite:///srv/my%20shop.db" << "";
    }
    void readsWhatPeoplePaste() {
        QFETCH(QString, pasted);
        QFETCH(QString, stored);
        const PastedUrl parsed = parseDatabaseUrl(pasted);
        QCOMPARE(toText(parsed.url), stored);
        QTEST(QString(parsed.password.reveal()), "password");
        QVERIFY(parseDatabaseUrl(stored).url == parsed.url);
    }

    void rejectsWithoutRepeatingThePassword() {
        for (const char* text :
             {"", "hunter2", "mongodb://a:hunter2@db.example/shop", "postgresql://a:hunter2@db.example",
              "postgresql://a:hunter2/shop", "postgresql://a:hunter2@db.example:99999/shop",
              "postgresql://a:hunter2%@db.example/shop", "postgresql://db.example/shop?password=a&hunter2",
              "postgresql://db.example/shop?sslmode=hunter2", "mysql://db.example/shop?connect_timeout=0",
              "sqlite://hunter2.db", "sqlite:///shop.db?hunter2"}) {
            const Failure failure = test::failureOf([&] { parseDatabaseUrl(text); });
            QCOMPARE(failure.kind(), FailureKind::Invalid);
            QVERIFY2(!failure.message().contains("hunter2"), text);
        }
    }

    void verifiesTheHostExceptOnLoopback() {
        const auto modeOf = [](const char* text) { return parseDatabaseUrl(text).url.tlsMode(); };
        QCOMPARE(modeOf("postgresql://db.example/shop"), TlsMode::VerifiedHost);
        QCOMPARE(modeOf("mysql://192.0.2.1/shop"), TlsMode::VerifiedHost);
        QCOMPARE(modeOf("postgresql://localhost/shop?host=db.example"), TlsMode::VerifiedHost);
        QCOMPARE(modeOf("postgresql://localhost/shop"), TlsMode::IfOffered);
        QCOMPARE(modeOf("mysql://[::1]/shop"), TlsMode::IfOffered);
        QCOMPARE(modeOf("postgresql://localhost/shop?sslrootcert=/ca.pem"), TlsMode::VerifiedHost);
        QCOMPARE(modeOf("postgresql://db.example/shop?sslmode=disable"), TlsMode::Off);
    }
};

CHARGEONCE_SUITE(DatabaseUrlTest)
#include "database_url_test.moc"
