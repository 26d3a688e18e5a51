#include "tests/faults/watched_shop.h"

#include <QDirIterator>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

constexpr int pageBytes = 4096;

void overwrite(const QString& path, const QByteArray& content) {
    QFile file(path);
    QVERIFY(file.open(QFile::WriteOnly));
    QCOMPARE(file.write(content), content.size());
}

QByteArray withPageSpoiled(QByteArray content, qsizetype page) {
    return content.replace(page * pageBytes, pageBytes, QByteArray(pageBytes, '\xA5'));
}

QByteArray damaged(const QByteArray& sound, const QString& how) {
    if (how == u"emptied" || how == u"cut short") {
        return sound.left(how == u"emptied" ? 0 : 3 * pageBytes);
    }
    return how == u"header" ? withPageSpoiled(sound, 0)
                            : sound.left(pageBytes) + QByteArray(sound.size() - pageBytes, '\0');
}

QString mirrorFile(const WatchedShop& shop) {
    return QDirIterator(shop.cacheFolder(), {"*.db"}, QDir::Files, QDirIterator::Subdirectories).next();
}

void addDamageRows() {
    QTest::addColumn<QString>("how");
    for (const char* how : {"emptied", "cut short", "header", "tables"}) {
        QTest::newRow(how) << how;
    }
}

} // namespace

class DamageTest : public QObject {
    Q_OBJECT

private slots:
    void aWorkspaceIsRefusedAndLeftAsItIs_data() { addDamageRows(); }
    void aWorkspaceIsRefusedAndLeftAsItIs() {
        QFETCH(QString, how);
        WatchedShop shop;
        ShopEndpoint upstream;
        shop.writeProfile(shop.database.url(), true,
                          fill("[gateway]\nlisten = \"127.0.0.1:0\"\nupstream = \"%1\"", upstream.url()));
        QCOMPARE(postKeyed(ServeProcess(shop.profilePath(), shop.secrets), "k").status, 200);
        QCOMPARE(shop.verdict(), "0");
        const QString path = shop.workspaceFile();
        const QByteArray backup = contentOf(path);
        overwrite(path, damaged(backup, how));

        for (const QStringList& command :
             {QStringList{"scan"}, {"scan", "--offline"}, {"audit"}, {"keys", "list"}}) {
            const CliResult result = shop.run(command);
            VERIFY_STATUS(result, 2);
            VERIFY_CONTAINS(result.errors, "restore the file from a backup");
        }
        const auto answer =
            attempt([&] { return postKeyed(ServeProcess(shop.profilePath(), shop.secrets), "k").status; });
        QVERIFY(answer ? *answer == 503 : answer.error().message().contains("damaged"));
        {
            ConsoleProcess console(shop);
            AWAIT_TROUBLE(console, "restore the file from a backup");
            QVERIFY(!console.history().contains(allClear));
        }
        QVERIFY(contentOf(path) == damaged(backup, how));

        overwrite(path, backup);
        QCOMPARE(shop.verdict(), "0");
        QCOMPARE(postKeyed(ServeProcess(shop.profilePath(), shop.secrets), "k").status, 200);
        QCOMPARE(upstream.count("/orders"), 1);

        overwrite(path, damaged(backup, how));
        QVERIFY(QFile::rename(path, path + ".damaged"));
        QCOMPARE(shop.verdict(), "0");
    }

    void aMirrorIsBuiltAgain_data() { addDamageRows(); }
    void aMirrorIsBuiltAgain() {
        QFETCH(QString, how);
        WatchedShop shop;
        QCOMPARE(shop.verdict(), "0");
        shop.chargeAgain(1);
        const QString path = mirrorFile(shop);
        overwrite(path, damaged(contentOf(path), how));
        const CliResult first = shop.json({"scan"});
        if (first.status != 1) {
            VERIFY_STATUS(first, 3);
            VERIFY_CONTAINS(first["error"]["message"].toString(), "Nothing is lost");
        }
        QCOMPARE(shop.verdict(), "1 duplicate_charge");

        overwrite(path, damaged(contentOf(path), how));
        ConsoleProcess console(shop);
        AWAIT_STATE(console, oneDuplicate);
        QVERIFY(!console.history().contains(allClear));
    }

    void noDamagedPageHidesAFinding() {
        WatchedShop shop;
        shop.chargeAgain(1);
        QCOMPARE(shop.scanned(), "duplicate_charge 500000");
        const std::array paths{shop.setup.profile.workspaceUrl->database, mirrorFile(shop)};
        const std::array sound{contentOf(paths[0]), contentOf(paths[1])};
        for (const int file : {0, 1}) {
            int noticed = 0;
            for (qsizetype page = 0; page < sound.at(file).size() / pageBytes; ++page) {
                overwrite(paths.at(1 - file), sound.at(1 - file));
                overwrite(paths.at(file), withPageSpoiled(sound.at(file), page));
                const auto found = attempt([&] { return shop.scanned(true); });
                if (found) {
                    QCOMPARE(*found, "duplicate_charge 500000");
                } else {
                    VERIFY_CONTAINS(found.error().message(), "damaged");
                    ++noticed;
                }
            }
            QVERIFY(noticed > 0);
        }
    }
};

CHARGEONCE_SUITE(DamageTest)
#include "damage_test.moc"
