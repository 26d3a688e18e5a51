#include "tests/support/suite.h"
#include "tests/support/test_database.h"

#include <QDir>

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

constexpr uid_t colleague = 61'234;
constexpr gid_t colleaguesGroup = 61'234;

/// Does some work with the file permissions of a user.
template <class Work>
auto as(uid_t user, gid_t group, const Work& work) {
    const auto becomeRoot = qScopeGuard([] { QVERIFY(seteuid(0) == 0 && setegid(0) == 0); });
    if (setegid(group) != 0 || seteuid(user) != 0) {
        throw std::runtime_error("The user could not be changed.");
    }
    return work();
}

/// A database in WAL mode that is open only while the shop serves a request, as PHP's is.
class WalShop {
public:
    explicit WalShop(QFile::Permissions more = {}) {
        QFile::setPermissions(m_folder.path(), QFile::Permissions::fromInt(0x7777));
        asOwner([&] {
            QFile file(url.database);
            file.open(QFile::WriteOnly);
            file.setPermissions(QFile::ReadOwner | QFile::WriteOwner | QFile::ReadGroup | QFile::ReadOther |
                                more);
        });
        serve("PRAGMA journal_mode = WAL");
        serve("CREATE TABLE orders (id INTEGER PRIMARY KEY)");
    }

    template <class Work>
    void asOwner(const Work& work) const {
        as(owner.pw_uid, owner.pw_gid, work);
    }
    void serve(const QString& sql) const {
        asOwner([&] { makeConnection(url, {.access = Access::ReadWrite})->execute(sql); });
    }
    QStringList files() const { return QDir(m_folder.path()).entryList(QDir::Files); }

private:
    QTemporaryDir m_folder{"/tmp/chargeonce-wal.XXXXXX"};

public:
    const passwd owner = *getpwnam("nobody");
    const DatabaseUrl url = DatabaseUrl::sqliteFile(m_folder.filePath("shop #1.db"));
};

} // namespace

class OtherUserTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        if (geteuid() != 0) {
            QSKIP("Only root can act as two users.");
        }
    }

    void readingLeavesNoFileAndSeesEveryCommit_data() {
        QTest::addColumn<Access>("access");
        QTest::newRow("read-only") << Access::ReadOnly;
        QTest::newRow("writable") << Access::ReadWrite;
    }
    void readingLeavesNoFileAndSeesEveryCommit() {
        QFETCH(Access, access);
        const WalShop shop;
        const auto reader = makeConnection(shop.url, {.access = access});
        const auto count = [&] {
            return as(colleague, colleaguesGroup,
                      [&] { return reader->integer("SELECT count(*) FROM orders"); });
        };
        for (int orders = 0; orders < 3; ++orders) {
            QCOMPARE(count(), orders);
            QCOMPARE(shop.files(), QStringList{"shop #1.db"});
            shop.serve("INSERT INTO orders DEFAULT VALUES");
        }
        // While the shop stays connected, its last commit is only in the log.
        const auto busy = makeConnection(shop.url, {.access = Access::ReadWrite});
        shop.asOwner([&] { busy->execute("INSERT INTO orders DEFAULT VALUES"); });
        QCOMPARE(count(), 4);
    }

    void aChangeIsRefusedIfItsFilesWouldLockTheShopOut() {
        const WalShop shop;
        const Failure refusal = as(colleague, colleaguesGroup, [&] {
            return failureOf([&] {
                makeConnection(shop.url, {.access = Access::ReadWrite})->execute("DELETE FROM orders");
            });
        });
        VERIFY_CONTAINS(refusal.message(), "as the owner of the database");
        QCOMPARE(shop.files(), QStringList{"shop #1.db"});
    }

    void aChangeByAMemberOfTheGroupMakesFilesOfThatGroup() {
        const WalShop shop(QFile::WriteGroup);
        QVERIFY(setgroups(1, &shop.owner.pw_gid) == 0);
        const auto leaveGroup = qScopeGuard([] { setgroups(0, nullptr); });
        const auto writer = makeConnection(shop.url, {.access = Access::ReadWrite});
        as(colleague, colleaguesGroup, [&] { writer->execute("INSERT INTO orders DEFAULT VALUES"); });
        QCOMPARE(shop.files().size(), 3);
        for (const char* suffix : {"-wal", "-shm"}) {
            const QFileInfo file(shop.url.database + suffix);
            QCOMPARE(file.groupId(), shop.owner.pw_gid);
            QVERIFY(file.permission(QFile::WriteGroup));
        }
        shop.serve("INSERT INTO orders DEFAULT VALUES");
        QCOMPARE(writer->integer("SELECT count(*) FROM orders"), 2);
    }
};

CHARGEONCE_SUITE(OtherUserTest)
#include "other_user_test.moc"
