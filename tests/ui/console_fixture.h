#pragma once

#include "app/console/console.h"
#include "app/sandbox/demo_shop.h"
#include "app/sandbox/simulated_paystack.h"
#include "models/items/keyed_table_model.h"
#include "models/profile/profile_file.h"
#include "tests/support/suite.h"
#include "tests/ui/connect_driver.h"
#include "ui/widgets/badge.h"

#include <QMenu>
#include <QPushButton>
#include <QTableView>

// The monitor looks at its sources every few seconds, and a busy machine is slower still.
#define EVENTUALLY(condition) QTRY_VERIFY2_WITH_TIMEOUT(condition, qPrintable(screenText()), 60'000)

namespace chargeonce::test {

inline const Money price{500'000, Currency::naira()};

/// A SQLite shop and a simulated Paystack that agree, until a test makes them differ.
struct SmallShop {
    QTemporaryDir folder;
    DatabaseUrl url = DatabaseUrl::sqliteFile(folder.filePath("shop.db"));
    DemoShop shop{url};
    SimulatedPaystack paystack;

    SmallShop() {
        for (int number = 1; number <= 5; ++number) {
            const Charge charge = sell(fill("clean%1@example.com", number), fill("clean_%1", number));
            shop.handlePayment(charge, *charge.paidAt);
        }
    }

    /// Places an order and pays for it, without the shop hearing of the payment.
    Charge sell(const QString& email, const QString& reference) {
        const Moment at = currentTime() - 2h;
        const OrderId id = shop.placeOrder(normalEmail(email), price, at);
        shop.setReference(id, Reference(reference));
        return paystack.put({.reference = Reference(reference),
                             .status = "success",
                             .amount = price,
                             .createdAt = at,
                             .paidAt = at + 1min,
                             .email = normalEmail(email),
                             .channel = "card",
                             .metadataOrderId = id});
    }

    void chargeTwice(const QString& email, const QString& reference) {
        Charge charge = sell(email, reference);
        shop.handlePayment(charge, *charge.paidAt);
        charge.id = {};
        charge.reference = Reference(reference + "_again");
        paystack.put(charge);
    }

    Setup setup() const {
        Profile profile{.path = folder.filePath("shop.toml"), .name = "Small shop", .shopUrl = url};
        profile.paystack = paystack.settings();
        profile.orders.amountUnit = AmountUnit::Minor;
        saveProfile(profile);
        return {loadProfile(profile.path), {.paystackKey = paystack.key()}};
    }
};

/// A console window and a small shop for each test, with the means to read the screen and to use it.
class ConsoleFixture : public QObject {
    Q_OBJECT

protected:
    MainWindow& window() { return m_console->window(); }

    template <class Widget>
    Widget* visible(const QString& name) {
        return qobject_cast<Widget*>(m_person->visible(name));
    }

    QString screenText() {
        QStringList texts;
        for (const QWidget* widget : window().findChildren<QWidget*>()) {
            if (const auto* label = qobject_cast<const QLabel*>(widget); label && label->isVisible()) {
                texts.append(label->text());
            } else if (const auto* badge = qobject_cast<const Badge*>(widget); badge && badge->isVisible()) {
                texts.append(badge->text());
            }
        }
        return texts.join(" | ");
    }

    bool says(const QString& text) { return screenText().contains(text, Qt::CaseInsensitive); }

    bool hasBadge(const QString& name, const QString& text) {
        return visible<Badge>(name) && visible<Badge>(name)->text() == text;
    }

    QString rowsOf(const QString& name) {
        const auto* model = static_cast<KeyedTableModel*>(window().findChild<QTableView*>(name)->model());
        std::vector<int> rows(static_cast<std::size_t>(model->rowCount()));
        std::iota(rows.begin(), rows.end(), 0);
        return model->copyText(rows);
    }

    void enter(const QString& name, const QString& text) {
        m_person->type(name, text);
        QTest::keyClick(m_person->visible(name), Qt::Key_Return);
    }

    void confirmWith(const QString& reason) {
        m_person->shown("reason");
        QVERIFY(!m_person->shown("confirm")->isEnabled());
        m_person->type("reason", reason);
        m_person->click("confirm");
    }

    void makeTrouble(const QString& label) {
        const QList<QAction*> actions = m_person->shown<QPushButton>("makeTrouble")->menu()->actions();
        const auto found = std::ranges::find(actions, label, &QAction::text);
        QVERIFY(found != actions.end());
        (*found)->trigger();
    }

    std::unique_ptr<SmallShop> m_shop;
    std::unique_ptr<Console> m_console;
    std::optional<test::ConnectDriver> m_person;

private slots:
    void init() {
        m_shop = std::make_unique<SmallShop>();
        m_console = std::make_unique<Console>();
        m_person.emplace(&window());
        window().show();
        QVERIFY(QTest::qWaitForWindowActive(&window()));
    }

    void cleanup() {
        m_console.reset();
        m_shop.reset();
    }
};

} // namespace chargeonce::test
