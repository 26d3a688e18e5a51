#include "models/core/platform.h"
#include "models/profile/profile_file.h"
#include "tests/cli/cli_shop.h"
#include "tests/support/history_rows.h"
#include "tests/support/suite.h"

#include <QDir>

#include <sys/stat.h>
#include <unistd.h>

using namespace chargeonce;
using namespace chargeonce::test;

namespace {

struct User {
    int id = 0;
    bool isInGroup = false;
};

constexpr int serviceId = 61001;
constexpr User root;
constexpr User service{serviceId, true};
constexpr User member{61002, true};
constexpr User stranger{61003, false};

void setAccess(const QString& path, int owner, int group, mode_t mode) {
    QCOMPARE(chown(QFile::encodeName(path), static_cast<uid_t>(owner), static_cast<gid_t>(group)), 0);
    QCOMPARE(chmod(QFile::encodeName(path), mode), 0);
}

QString accessOf(const QString& path) {
    struct stat file{};
    stat(QFile::encodeName(path), &file);
    return fill("%1:%2 %3", file.st_uid, file.st_gid, QString::number(file.st_mode & ALLPERMS, 8));
}

/// The folders of an installed package, and a shop that anybody may write.
class Machine {
public:
    Machine() {
        setAccess(m_root.path(), 0, 0, 0777);
        // The build folder may be closed to other users.
        QFile::copy(CHARGEONCE_BIN_DIR "/chargeonce-cli", path("chargeonce-cli"));
        QFile::copy(m_shop.database.url().database, path("shop.db"));
        setAccess(path("shop.db"), 0, 0, 0666);
        writeProfile(profile());
        setAccess(path("etc/chargeonce"), 0, serviceId, 0755);
        setAccess(profile(), 0, serviceId, 0644);
        QDir().mkpath(data());
        setAccess(data(), serviceId, serviceId, 02770);
    }

    QString path(const QString& name) const { return m_root.filePath(name); }
    QString profile() const { return path("etc/chargeonce/gateway.toml"); }
    QString data() const { return path("var/lib/chargeonce"); }

    void writeProfile(const QString& file) const {
        writePrivateFile(
            file, fill("[shop]\nurl = \"sqlite://%1\"\nwritable = true\n[paystack]\nbase_url = \"%2\"\n",
                       path("shop.db"), m_shop.paystack.baseUrl().toString())
                      .toUtf8());
    }

    CliResult run(User user, const QStringList& command, const QString& file = {}) const {
        QProcessEnvironment variables = environmentWith(m_shop.secrets);
        variables.insert("CHARGEONCE_SERVICE_ROOT", m_root.path());
        for (const char* name : {"HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"}) {
            variables.insert(name, path(fill("home%1", user.id)));
        }
        QProcess process;
        process.setProcessEnvironment(variables);
        process.start("setpriv",
                      QStringList{fill("--reuid=%1", user.id), fill("--regid=%1", user.id),
                                  user.isInGroup ? fill("--groups=%1", serviceId) : "--clear-groups",
                                  path("chargeonce-cli"), "--json", "--profile",
                                  file.isEmpty() ? profile() : file} +
                          command);
        process.waitForFinished(120'000);
        return {process.exitCode(), process.readAllStandardOutput(), process.readAllStandardError()};
    }

private:
    QTemporaryDir m_root;
    CliShop m_shop;
};

} // namespace

#define REQUIRE_ROOT()                                                                                       \
    if (geteuid() != 0) {                                                                                    \
        QSKIP("Only root can act as other users.");                                                          \
    }

class WorkspaceTest : public QObject {
    Q_OBJECT

private slots:
    void commandsSayWhichWorkspaceTheyRead() {
        const CliShop shop;
        const QString file = loadProfile(shop.profilePath()).workspaceLocation().database;
        VERIFY_CONTAINS(shop.run({"audit"}).output, "Workspace: " + file);
        QCOMPARE(shop.json({"keys", "list"})["workspace"], file);
        QCOMPARE(shop.json({"alert", "show", "99"})["workspace"], file);
        QCOMPARE(shop.json({"install"})["workspace"], shop.database.url().database);
        VERIFY_CONTAINS(shop.run({"audit"}).output, "(the shop's database)");
    }

    void serveSaysItOnceAtItsStart() {
        const CliShop shop;
        shop.writeProfile(shop.database.url(), true,
                          fill("[gateway]\nlisten = \"127.0.0.1:0\"\nupstream = \"%1\"",
                               shop.paystack.baseUrl().toString()));
        const auto serve = shop.start({"--json", "serve"});
        QVERIFY(serve->waitForReadyRead(60'000));
        serve->terminate();
        QCOMPARE(serve->finish()["workspace"], loadProfile(shop.profilePath()).workspaceLocation().database);
    }

    void aShopAtANewAddressAdoptsItsHistory() {
        const CliShop shop;
        const QString old = shop.json({"audit"})["workspace"].toString();
        addKey(Workspace(*openWorkspace(old)), "k");
        shop.execute("ALTER TABLE orders RENAME TO sales");
        shop.writeProfile(shop.database.url(), true, "[orders]\ntable = \"sales\"");
        VERIFY_CONTAINS(shop.run({"audit"}).output, "`adopt FILE`");
        const auto current = openWorkspace(shop.json({"audit"})["workspace"].toString());

        const QString live = old + ".live";
        openWorkspace(live, Mode::Live);
        for (const QString& wrong : {live, old + ".absent", shop.profilePath(), current->url().database,
                                     shop.database.url().database}) {
            const CliResult refused = shop.run({"adopt", wrong, "--reason", "Renamed", "--yes"});
            VERIFY_STATUS(refused, 2);
        }
        const CliResult preview = shop.run({"adopt", old, "--reason", "Renamed"});
        VERIFY_CONTAINS(preview.output, "holds 1 key,");
        VERIFY_CONTAINS(preview.output, "It served orders in " + shop.database.url().database);
        QCOMPARE(keysIn(Workspace(*current)), "");

        QCOMPARE(shop.json({"adopt", old, "--reason", "Renamed", "--yes"})["outcome"], "adopted");
        QCOMPARE(keysIn(Workspace(*current)), "k");
        QCOMPARE(shop.json({"audit"}).each("entries", "action"), QStringList{"adopt"});
    }

    void whoeverComesFirstTheServiceAndItsOperatorsShareAWorkspace_data() {
        QTest::addColumn<int>("first");
        for (const User user : {root, service, member}) {
            QTest::newRow(qPrintable(toText(user.id))) << user.id;
        }
    }
    void whoeverComesFirstTheServiceAndItsOperatorsShareAWorkspace() {
        REQUIRE_ROOT()
        QFETCH(const int, first);
        const Machine machine;
        const QString file = machine.run({first, first != 0}, {"scan"})["workspace"].toString();
        QVERIFY2(file.startsWith(machine.data()), qPrintable(file));
        // While this is open, root's -wal and -shm files stay.
        const auto held = openWorkspace(file);
        for (const User user : {service, member, root}) {
            const CliResult scan = machine.run(user, {"scan"});
            VERIFY_STATUS(scan, 0);
            QCOMPARE(scan["workspace"], file);
        }
        const CliResult refused = machine.run(stranger, {"audit"});
        VERIFY_STATUS(refused, 2);
        VERIFY_CONTAINS(refused.errors, "the group chargeonce");
    }

    void theServicesEarlierWorkspaceIsAdoptedWithItsOperators() {
        REQUIRE_ROOT()
        const Machine machine;
        const QString earlier = pathNamedWorkspace(machine.data(), machine.profile());
        addKey(Workspace(*openWorkspace(earlier)), "service");
        setAccess(machine.data() + "/workspaces", serviceId, serviceId, 02770);
        setAccess(earlier, serviceId, serviceId, 0660);
        addKey(Workspace(
                   *openWorkspace(pathNamedWorkspace(machine.path("home0/chargeonce"), machine.profile()))),
               "operator");

        machine.writeProfile(machine.path("copy.toml"));
        QCOMPARE(machine.run(root, {"audit"}, machine.path("copy.toml"))["workspace"], earlier);
        QCOMPARE(machine.run(service, {"audit"})["workspace"], earlier);
        QCOMPARE(keysIn(Workspace(*openWorkspace(earlier))), "operator service");
    }

    void installKeepsTheProfilesOwnerAndMode_data() {
        QTest::addColumn<int>("installer");
        QTest::newRow("root") << root.id;
        QTest::newRow("one who does not own it") << member.id;
    }
    void installKeepsTheProfilesOwnerAndMode() {
        REQUIRE_ROOT()
        QFETCH(const int, installer);
        const Machine machine;
        const QString file = machine.path("shop.toml");
        const QString link = machine.path("link.toml");
        machine.writeProfile(file);
        setAccess(file, stranger.id, serviceId, 0660);
        QVERIFY(QFile::link(file, link));
        const CliResult installed = machine.run({installer, true}, {"install"}, link);
        VERIFY_STATUS(installed, 0);
        QCOMPARE(accessOf(file), "61003:61001 660");
        QVERIFY(QFileInfo(link).isSymLink());
        QVERIFY(loadProfile(file).isInstalled);
    }
};

CHARGEONCE_SUITE(WorkspaceTest)
#include "workspace_test.moc"
