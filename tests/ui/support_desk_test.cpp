#include "models/workspace/sync_state.h"
#include "tests/ui/console_fixture.h"
#include "ui/shell/alert_notifier.h"
#include "ui/widgets/tabs.h"

#include <QApplication>
#include <QClipboard>
#include <QProcess>
#include <QtDBus/QDBusConnection>

using namespace chargeonce;

/// The desktop's end of the notification protocol.
class NotificationService : public QObject {
    Q_OBJECT
    Q_CLASSINFO("D-Bus Interface", "org.freedesktop.Notifications")

public:
    std::map<uint, std::pair<QString, QString>> notices;

    // NOLINTBEGIN(readability-identifier-naming): the protocol names these.
public slots:
    uint Notify(const QString& /*app*/, uint replaces, const QString& /*icon*/, const QString& summary,
                const QString& body, const QStringList& /*actions*/, const QVariantMap& /*hints*/,
                int /*timeout*/) {
        const uint id = replaces != 0 ? replaces : static_cast<uint>(notices.size()) + 1;
        notices[id] = {summary, body};
        return id;
    }

signals:
    void ActionInvoked(uint id, const QString& action);
    // NOLINTEND(readability-identifier-naming)
};

class SupportDeskTest : public test::ConsoleFixture {
    Q_OBJECT

    QProcess m_bus;
    QTemporaryDir m_busFolder;

    bool offersRefund() {
        return visible<QPushButton>("nextStep") && visible<QPushButton>("nextStep")->text() == "Refund";
    }

private slots:
    void initTestCase() {
        // A bus that starts no services, so that no real notice appears.
        const QString address = "unix:path=" + m_busFolder.filePath("bus");
        QFile config(m_busFolder.filePath("bus.conf"));
        QVERIFY(config.open(QIODevice::WriteOnly));
        config.write(fill(R"(<busconfig><listen>%1</listen><policy context="default"><allow own="*"/>)"
                          R"(<allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>)",
                          address)
                         .toUtf8());
        config.close();
        m_bus.start("dbus-daemon", {"--nofork", "--print-address", "--config-file=" + config.fileName()});
        QVERIFY(m_bus.waitForReadyRead());
        qputenv("DBUS_SESSION_BUS_ADDRESS", address.toUtf8());
    }

    void cleanupTestCase() {
        m_bus.terminate();
        m_bus.waitForFinished();
    }

    void goesFromAnAddressToARefundAndItsReply() {
        m_shop->chargeTwice("twice@example.com", "double_1");
        window().openShop(m_shop->setup());
        enter("search", "twice@example.com");
        m_person->shown("copyReply");
        QVERIFY(offersRefund());
        m_person->click("nextStep");
        EVENTUALLY(says("Return ₦5,000.00") && says("Kept | double_1 ·") &&
                   says("Returned | double_1_again") && says("Fee lost"));
        confirmWith("The customer <b>wrote in</b>");
        VERIFY_CONTAINS(m_person->said("outcome", Tone::Good), "Refund started");
        m_person->click("showReply");
        EVENTUALLY(says("We have started a refund"));
        m_person->click("copyReply");
        VERIFY_CONTAINS(QApplication::clipboard()->text(), "We have started a refund of ₦5,000.00");
        m_person->click("goOverview");
        EVENTUALLY(says("All clear"));

        m_person->click("goAudit");
        EVENTUALLY(says("The customer <b>wrote in</b>") && says("double_1 is kept"));
        enter("auditSearch", "nobody");
        EVENTUALLY(says("No entry matches"));

        m_shop->paystack.advanceRefunds("needs-attention");
        m_person->click("goAlerts");
        QTest::keyClick(&window(), Qt::Key_F5);
        EVENTUALLY(rowsOf("alertList").contains("Refund stalled"));
    }

    void aDuplicateAlertResolvesOnceItIsRefunded() {
        m_shop->chargeTwice("twice@example.com", "double_1");
        window().openShop(m_shop->setup());
        m_person->click("goAlerts");
        EVENTUALLY(offersRefund());
        m_person->click("nextStep");
        confirmWith("Found by the scan");
        m_person->said("outcome", Tone::Good);
        m_person->click("close");
        EVENTUALLY(hasBadge("alertStateBadge", "Resolved") && says("Refund requested · Refund started"));
    }

    void anOrphanWaitsForItsReference() {
        Charge stray = *m_shop->paystack.find(Reference("clean_1"));
        stray.id = {};
        stray.metadataOrderId = {};
        stray.reference = Reference("stray");
        stray.email = normalEmail("stray@example.com");
        m_shop->paystack.put(stray);
        window().openShop(m_shop->setup());
        enter("search", "stray@example.com");
        m_person->shown("copyReply");
        m_person->click("nextStep");
        m_person->type("reason", "Paid by mistake");
        m_person->type("typedReference", "stra");
        QVERIFY(!m_person->shown("confirm")->isEnabled());
        m_person->type("typedReference", "stray");
        m_person->click("confirm");
        m_person->said("outcome", Tone::Good);
        QVERIFY(!m_shop->paystack.find(stray.reference)->holdsMoney());
    }

    void theNextStartSettlesAnUnknown() {
        const Setup setup = m_shop->setup();
        Session session(setup);
        session.audit().begin(session.actor(), {"refund", "clean_1", "Cut off", "Refund co_1_0 of ₦1.00"},
                              currentTime() - 1h);
        m_shop->paystack.setOutage(true);
        window().openShop(setup);
        m_person->click("goAudit");
        m_person->shown("unknownOutcome");
        m_shop->paystack.setOutage(false);
        EVENTUALLY(says("Paystack has no such refund") && !m_person->visible("unknownOutcome"));
    }

    void anOldCopyThatCannotBeRenewedIsAnAlert() {
        const Setup setup = m_shop->setup();
        Session session(setup);
        SyncState(session.workspace()).addCoverage({currentTime() - 3h, currentTime() - 1h});
        m_shop->paystack.setOutage(true);
        window().openShop(setup);
        m_person->click("goAlerts");
        EVENTUALLY(says("Paystack has not been copied since"));
        m_shop->paystack.setOutage(false);
        EVENTUALLY(hasBadge("alertStateBadge", "Resolved"));
    }

    void aFloodIsOneNoticeAndOldAlertsAreNone() {
        NotificationService desktop;
        QDBusConnection bus = QDBusConnection::connectToBus(QDBusConnection::SessionBus, "desktop");
        QVERIFY(bus.registerObject("/org/freedesktop/Notifications", &desktop,
                                   QDBusConnection::ExportAllSlots | QDBusConnection::ExportAllSignals));
        QVERIFY(bus.registerService("org.freedesktop.Notifications"));
        m_shop->chargeTwice("old@example.com", "old_1");
        Setup setup = m_shop->setup();
        setup.profile.name = "<b>A & B</b>";
        window().openShop(setup);
        EVENTUALLY(window().findChild<AlertNotifier*>()->isListening());

        const auto raise = [&](int first, int count) {
            std::vector<Finding> findings;
            for (int number = first; number < first + count; ++number) {
                findings.push_back({.kind = FindingKind::DeliveryUnconfirmed,
                                    .anchor = toText(number),
                                    .severity = Severity::High,
                                    .advice = {"Order <i>7</i> waits."}});
            }
            Session(setup).alerts().raise(findings);
        };
        raise(0, 1);
        EVENTUALLY(!desktop.notices.empty());
        QCOMPARE(desktop.notices.at(1).first, "<b>A & B</b>: Order <i>7</i> waits.");
        QCOMPARE(desktop.notices.at(1).second, "Delivery unconfirmed");
        raise(1, 200);
        raise(201, 99);
        EVENTUALLY(desktop.notices.at(1).first.endsWith("300 new serious alerts"));
        QCOMPARE(desktop.notices.size(), 1);

        emit desktop.ActionInvoked(1, "default");
        EVENTUALLY(m_person->visible("alertList"));
    }
};

CHARGEONCE_SUITE(SupportDeskTest)
#include "support_desk_test.moc"
