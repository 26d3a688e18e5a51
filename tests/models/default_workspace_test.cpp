#include "models/core/platform.h"
#include "models/profile/profile_file.h"
#include "models/session/session.h"
#include "models/shop/mirror_file.h"
#include "tests/support/history_rows.h"
#include "tests/support/suite.h"

#include <QDir>
#include <QTemporaryDir>

#include <future>

using namespace chargeonce;
using namespace chargeonce::test;

class DefaultWorkspaceTest : public QObject {
    Q_OBJECT

    Profile written(const QString& name, const QString& more = {}) const {
        const QString path = m_folder->filePath(name);
        writePrivateFile(
            path, fill("[shop]\nurl = \"sqlite://%1\"\n%2", m_folder->filePath("shop.db"), more).toUtf8());
        return loadProfile(path);
    }

    static std::unique_ptr<Connection> earlier(const Profile& profile, const QString& key) {
        auto connection =
            openWorkspace(pathNamedWorkspace(dataFolder(), profile.path), profile.paystack.mode);
        addKey(Workspace(*connection), key);
        return connection;
    }

    static QString keysOf(const Profile& profile) { return keysIn(Session({profile}).workspace()); }

    const QString m_otherShop = "[orders]\ntable = \"wp2_orders\"";
    const QString m_live = "[paystack]\nmode = \"live\"";
    std::optional<QTemporaryDir> m_folder;

private slots:
    void init() { m_folder.emplace(); }

    void followsTheShopAndMode() {
        addKey(Session({written("one/shop.toml")}).workspace(), "k");
        QCOMPARE(keysOf(written("two/renamed.toml", "writable = true")), "k");
        QCOMPARE(keysOf(written("one/shop.toml", m_otherShop)), "");
        QCOMPARE(keysOf(written("one/shop.toml", m_live)), "");
    }

    void anEarlierOneIsSharedWithTheProcessThatStillHasItOpen() {
        const Profile profile = written("shop.toml");
        const auto old = earlier(profile, "before");
        Session session({profile});
        QCOMPARE(session.workspace().identity(), Workspace(*old).identity());
        addKey(Workspace(*old), "old");
        addKey(session.workspace(), "new");
        QCOMPARE(keysIn(session.workspace()), "before new old");
        QCOMPARE(keysIn(Workspace(*old)), "before new old");
        QCOMPARE(profile.workspaceLocation(), old->url());

        QVERIFY(QFile::remove(profile.path));
        QCOMPARE(keysOf(written("far/away/moved.toml")), "before new old");
    }

    void theDeployThatUpgradesMayAlsoMoveTheProfile() {
        earlier(written("releases/1/config/shop.toml"), "first");
        earlier(written("releases/2/config/shop.toml"), "second");
        earlier(written("releases/other/config/shop.toml", m_otherShop), "other");
        earlier(written("releases/live/config/shop.toml", m_live), "live");
        QCOMPARE(keysOf(written("releases/3/config/shop.toml")), "first second");
    }

    void anEditedProfileLeavesTheWorkspaceWithItsShop() {
        earlier(written("shop.toml"), "k");
        QCOMPARE(keysOf(written("shop.toml", m_live)), "");
        QCOMPARE(keysOf(written("shop.toml")), "k");
        QCOMPARE(keysOf(written("shop.toml", m_otherShop)), "");
        QCOMPARE(keysOf(written("shop.toml")), "k");
    }

    void whatAnOldProcessWritesToASecondOneStillArrives() {
        const Profile first = written("a/deep/console.toml");
        const Profile second = written("b/gateway.toml");
        earlier(first, "a");
        const auto old = earlier(second, "b");
        QCOMPARE(keysOf(first), "a");
        QCOMPARE(keysOf(second), "a b");

        Session session({first});
        session.workspace().connection().execute("DELETE FROM chargeonce_keys WHERE key_text = 'b'");
        addKey(Workspace(*old), "late");
        QCOMPARE(keysOf(first), "a late");
    }

    void severalMayStartAtOnce() {
        std::vector<Profile> profiles;
        for (const char* name : {"a", "b", "c"}) {
            profiles.push_back(written(fill("%1/%1/%1.toml", name)));
            const auto old = earlier(profiles.back(), name);
            AuditLog(Workspace(*old)).begin({}, {"note", name});
        }
        profiles.push_back(written("new.toml"));
        std::vector<std::future<QString>> starts;
        starts.reserve(2 * profiles.size());
        for (std::size_t index = 0; index < 2 * profiles.size(); ++index) {
            starts.push_back(std::async(std::launch::async, keysOf, profiles[index % profiles.size()]));
        }
        for (auto& start : starts) {
            start.get();
        }
        Session session({profiles.back()});
        QCOMPARE(keysIn(session.workspace()), "a b c");
        QCOMPARE(column(session.workspace(), "SELECT subject FROM @audit ORDER BY subject"), "a b c");
    }

    void aDamagedOneIsRefusedUntilItIsMovedAway() {
        const Profile profile = written("shop.toml");
        const QString file = earlier(profile, "k")->url().database;
        QCOMPARE(keysOf(profile), "k");
        writePrivateFile(file, "This is no database, though it is long enough to be taken for one.");
        VERIFY_CONTAINS(failureOf([&] { keysOf(profile); }).message(), file);
        QVERIFY(QFile::rename(file, m_folder->filePath("damaged")));
        QCOMPARE(keysOf(profile), "");
    }

    void theMirrorOfAMovedProfileIsRemovedInTime() {
        const QString stale = mirrorFileOf(written("1/shop.toml"));
        const QString recent = mirrorFileOf(written("2/shop.toml"));
        createPrivateFile(stale);
        createPrivateFile(recent);
        QFile file(stale);
        QVERIFY(file.open(QFile::ReadWrite));
        QVERIFY(file.setFileTime(QDateTime::currentDateTime().addDays(-31), QFile::FileModificationTime));
        mirrorFileOf(written("3/shop.toml"));
        QVERIFY(!QFile::exists(stale));
        QVERIFY(QFile::exists(recent));
    }
};

CHARGEONCE_SUITE(DefaultWorkspaceTest)
#include "default_workspace_test.moc"
