#include "models/fulfillment/repair_kind.h"
#include "tests/ui/console_fixture.h"

#include <QComboBox>
#include <QDateEdit>
#include <QDropEvent>
#include <QFileDialog>
#include <QLineEdit>
#include <QMimeData>

using namespace chargeonce;

class ReconcilePageTest : public test::ConsoleFixture {
    Q_OBJECT

    const QTimeZone m_zone = Profile().timezone;
    const QDate m_day = toDateTime(currentTime(), m_zone).date().addDays(-5);
    const Moment m_noon = daysBetween(m_day, m_day, m_zone).from + 12h;
    static constexpr std::int64_t fee = 17'500;

    Charge pay(const QString& reference, const QString& email) {
        return m_shop->paystack.put({.reference = Reference(reference),
                                     .status = "success",
                                     .amount = test::price,
                                     .feesMinor = fee,
                                     .createdAt = m_noon,
                                     .paidAt = m_noon + 1min,
                                     .email = normalEmail(email),
                                     .channel = "card"});
    }

    OrderId order(const QString& reference, const QString& email) {
        const OrderId id = m_shop->shop.placeOrder(normalEmail(email), test::price, m_noon);
        m_shop->shop.setReference(id, Reference(reference));
        return id;
    }

    Charge sell(const QString& reference) {
        const QString email = reference + "@example.com";
        Charge charge = pay(reference, email);
        charge.metadataOrderId = order(reference, email);
        m_shop->shop.handlePayment(charge, *charge.paidAt);
        return charge;
    }

    void open(bool isWritable = false) {
        Setup setup = m_shop->setup();
        setup.profile.writable = isWritable;
        window().openShop(setup);
        m_person->click("goReconcile");
    }

    void pickTheDay() {
        m_person->choose("periodSpan", "day");
        m_person->shown<QDateEdit>("firstDay")->setDate(m_day);
        QTest::keyClick(m_person->shown("firstDay"), Qt::Key_Return);
    }

    bool verdictSays(const QString& text) {
        const auto* verdict = visible<Banner>("reviewVerdict");
        return verdict != nullptr && verdict->text().contains(text);
    }

    QString line(const QString& name) { return m_person->shown(name)->accessibleName(); }

    void pickFile(const QString& path) {
        QTRY_VERIFY(window().findChild<QFileDialog*>());
        QPointer dialog = window().findChild<QFileDialog*>();
        auto* name = dialog->findChild<QLineEdit*>("fileNameEdit");
        name->setText(path);
        static_cast<QDialog*>(dialog.data())->accept();
        QTRY_VERIFY(dialog.isNull());
    }

    QString writeExport(const QString& name, const QStringList& rows) {
        QFile file(m_shop->folder.filePath(name));
        file.open(QFile::WriteOnly);
        file.write("Reference,Transaction Date,Customer (email),Amount Paid,Paystack Fees,Currency,Status\n");
        for (const QString& row : rows) {
            file.write(fill("%1,%2 12:01:00,%1@example.com,%3,175.00,NGN,success\n", row.section(' ', 0, 0),
                            m_day.toString(Qt::ISODate), row.section(' ', 1))
                           .toUtf8());
        }
        return file.fileName();
    }

    void drop(const QString& path) {
        QWidget* page = m_person->shown("reconcilePage");
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(path)});
        QDragEnterEvent enter({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(page, &enter);
        QVERIFY(enter.isAccepted());
        QDropEvent release({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(page, &release);
    }

private slots:
    void aReviewerClosesADay() {
        Charge refundedLater = sell("first");
        sell("second");
        pay("gift", "gift@example.com");
        const Charge stray = pay("by_link", "other.address@example.com");
        const OrderId unpaid = order("never_used", "link@example.com");
        m_shop->shop.fulfill({.reference = Reference("never_used"), .metadataOrderId = unpaid},
                             *stray.paidAt);
        m_shop->paystack.settle(m_noon + 12h, m_noon + 13h);
        sell("unsettled");
        open();
        pickTheDay();
        EVENTUALLY(verdictSays("3 exceptions"));
        VERIFY_CONTAINS(line("total.gross"), "₦25,000.00");
        VERIFY_CONTAINS(line("total.fees"), "−₦875.00");
        VERIFY_CONTAINS(line("total.settled"), "₦19,300.00");
        QVERIFY(says("Nothing is left over"));
        QVERIFY(window().minimumSizeHint().width() <= 1366 && window().minimumSizeHint().height() <= 768);

        m_person->click("total.to_settle");
        EVENTUALLY(rowsOf("chargeList").startsWith("unsettled"));
        m_person->shown<QComboBox>("settlementScope")->setCurrentText("Payouts");
        EVENTUALLY(rowsOf("payoutList").contains("Paid") && rowsOf("transactionList").contains("by_link"));

        m_person->click("reviewTab0");
        QTest::keyClick(m_person->shown("dailyChart"), Qt::Key_Left);
        QTest::keyClick(m_person->shown("dailyChart"), Qt::Key_Return);
        EVENTUALLY(visible<QTableView>("rowList") && rowsOf("rowList").contains("second"));

        m_person->click("reviewTab0");
        m_person->click("bridge.no_order");
        EVENTUALLY(rowsOf("rowList").contains("gift") && !rowsOf("rowList").contains("second"));
        enter("reviewSearch", "by_link");
        EVENTUALLY(!rowsOf("rowList").contains("gift") && says("other.address@example.com"));
        m_person->click("tie");
        enter("tieOrder", "999999");
        VERIFY_CONTAINS(m_person->said("outcome", Tone::Danger), "999999");
        enter("tieOrder", unpaid.text());
        confirmWith("Paid by a link that staff sent");
        EVENTUALLY(verdictSays("1 exception"));

        m_person->click("reviewTab0");
        m_person->click("group.orphan_payment");
        EVENTUALLY(rowsOf("rowList").startsWith("gift"));
        m_person->click("explain");
        confirmWith("A <b>donation</b>");
        EVENTUALLY(verdictSays("ready to be signed off") && says("A <b>donation</b>"));
        m_person->click("signOff");
        confirmWith("Agreed to the bank statement");
        EVENTUALLY(verdictSays("Signed off by") && !m_person->visible("signOff"));

        const QList<QAction*> formats = m_person->shown<QPushButton>("exportReview")->menu()->actions();
        const QStringList files{"day.xlsx", "day.pdf", "day.csv", "day.json"};
        const QByteArrayList marks{"PK", "%PDF", "by_link", "Agreed to the bank statement"};
        for (int format = 0; format < files.size(); ++format) {
            formats.at(format)->trigger();
            QFile file(m_shop->folder.filePath(files[format]));
            pickFile(file.fileName());
            EVENTUALLY(says("Saved as " + file.fileName()));
            QVERIFY(file.open(QFile::ReadOnly) && file.readAll().contains(marks[format]));
        }

        refundedLater.status = "reversed";
        refundedLater.refunds = {
            {.amountMinor = test::price.minor, .status = "processed", .createdAt = currentTime()}};
        m_shop->paystack.put(refundedLater);
        m_person->click("reconcile");
        EVENTUALLY(verdictSays("changed since"));
        m_person->click("reviewTab3");
        EVENTUALLY(rowsOf("differenceList").contains("first") && says("−₦5,000.00 since"));
    }

    void aRowOpensToItsRepair() {
        order("lost", "lost@example.com");
        pay("lost", "lost@example.com");
        open(true);
        pickTheDay();
        EVENTUALLY(verdictSays("1 exception") && says("no settlements in test mode"));
        m_person->click("group.paid_not_fulfilled");
        m_person->click(codeOf(RepairKind::Rerun));
        confirmWith("The webhook was lost");
        m_person->said("outcome", Tone::Good);
        m_person->click("close");
        EVENTUALLY(visible<Banner>("reviewVerdict")->tone() == Tone::Good);
    }

    void aReviewCanBeCancelledAndAnOutageStopsSignOff() {
        sell("first");
        m_shop->paystack.setLatency(1s);
        open();
        pickTheDay();
        m_person->click("cancelReview");
        EVENTUALLY(says("What was copied so far is kept"));
        QVERIFY(!m_person->shown("exportReview")->isEnabled());

        m_shop->paystack.setLatency(0s);
        m_shop->paystack.setOutage(true);
        m_person->click("reconcile");
        EVENTUALLY(verdictSays("cannot be signed off"));
        QVERIFY(m_person->visible("reviewNotChecked") && !m_person->shown("signOff")->isEnabled());
    }

    void financeConnectsWithNoKeyAndDropsAnExport() {
        sell("first");
        sell("second");
        const test::ConnectAnswers answers{
            .databaseUrl = toText(m_shop->url), .baseUrl = m_shop->paystack.baseUrl(), .name = "keyless"};
        m_person->fillSources(answers);
        m_person->click("hasNoKey");
        m_person->continueToColumns();
        m_person->continueToReview();
        m_person->choose("orders.amount_unit", "minor");
        m_person->finish(answers);
        EVENTUALLY(says("Drop an export") && says("No Paystack key"));
        pickTheDay();

        drop(writeExport("broken.csv", {"first 5000.00", "second lots"}));
        EVENTUALLY(says("could not be reconciled") && says("row 3"));
        drop(writeExport("altered.csv", {"first 5000.00", "second 5000.02"}));
        EVENTUALLY(verdictSays("1 exception"));
        VERIFY_CONTAINS(line("total.gross"), "₦10,000.02");
        QVERIFY(m_person->visible("reviewNotChecked") && m_person->shown("signOff")->isEnabled());

        m_person->click("removeFile");
        m_person->click("chooseFile");
        pickFile(writeExport("clean.csv", {"first 5000.00", "second 5000.00"}));
        EVENTUALLY(m_person->visible("group.matched") && !m_person->visible("group.amount_mismatch"));
        m_person->click("goOverview");
        QVERIFY(!says("All clear"));

        m_person->click("switchShop");
        m_person->click("open.keyless");
        m_person->click("unlockWithoutKey");
        EVENTUALLY(says("Drop an export"));
        QVERIFY(m_shop->paystack.requests().empty());
    }
};

CHARGEONCE_SUITE(ReconcilePageTest)
#include "reconcile_page_test.moc"
