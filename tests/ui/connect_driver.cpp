#include "tests/ui/connect_driver.h"

#include <QAbstractButton>
#include <QComboBox>
#include <QLineEdit>
#include <QTest>

namespace chargeonce::test {
namespace {

constexpr int patienceMs = 30'000;

} // namespace

QWidget* ConnectDriver::visible(const QString& name) const {
    const auto named = m_window->findChildren<QWidget*>(name);
    const auto found = std::ranges::find_if(named, &QWidget::isVisible);
    return found == named.end() ? nullptr : *found;
}

void ConnectDriver::await(const QString& what, const std::function<bool()>& isThere) {
    if (QTest::qWaitFor(isThere, patienceMs)) {
        return;
    }
    QStringList messages;
    for (const Banner* banner : m_window->findChildren<Banner*>()) {
        if (banner->isVisible()) {
            messages.append(banner->text());
        }
    }
    const QString report = fill("Waited in vain for %1. The screen says: %2", what, messages.join(" | "));
    qWarning("%s", qPrintable(report));
    throw std::runtime_error(report.toStdString());
}

void ConnectDriver::click(const QString& name) {
    auto* button = shown<QAbstractButton>(name);
    await(name + " to be enabled", [&] { return button->isEnabled(); });
    // The middle of a wide check box is beside its label, where a click does nothing.
    QTest::mouseClick(button, Qt::LeftButton, {}, {theme::gap, button->height() / 2});
}

void ConnectDriver::type(const QString& name, const QString& text) {
    auto* field = shown<QLineEdit>(name);
    field->selectAll();
    field->insert(text); // As pasting does.
}

void ConnectDriver::choose(const QString& name, const QString& value) {
    auto* choice = shown<QComboBox>(name);
    await(fill("%1 to offer %2", name, value), [&] { return choice->findData(value) >= 0; });
    choice->setCurrentIndex(choice->findData(value));
}

QString ConnectDriver::chosen(const QString& name) {
    return shown<QComboBox>(name)->currentData().toString();
}

QString ConnectDriver::said(const QString& name, Tone tone) {
    // Its form may be replaced while we wait.
    await(fill("%1 to be %2", name, codeOf(tone)), [&] {
        const auto* banner = dynamic_cast<Banner*>(visible(name));
        return banner != nullptr && banner->tone() == tone;
    });
    return shown<Banner>(name)->text();
}

void ConnectDriver::fillSources(const ConnectAnswers& answers) {
    click("connectShop");
    click("showAdvanced");
    type("paystackBaseUrl", answers.baseUrl.toString());
    type("databaseUrl", answers.databaseUrl);
    type("paystackKey", QString::fromUtf8(answers.key.reveal()));
}

void ConnectDriver::continueToColumns() {
    click("connectNext");
    shown("columnsStep");
    await("the schema", [&] { return visible("columnsProgress") == nullptr; });
}

void ConnectDriver::continueToReview() {
    await("the schema", [&] { return visible("columnsProgress") == nullptr; });
    click("connectNext");
    const auto* unit = shown<Banner>("unitResult");
    await("the comparison with Paystack", [&] { return unit->tone() != Tone::Neutral; });
}

void ConnectDriver::finish(const ConnectAnswers& answers) {
    click("connectNext");
    type("shopName", answers.name);
    type("webhookEndpoint", answers.webhookEndpoint.toString());
    if (shown<QAbstractButton>("allowRepairs")->isChecked() != answers.allowRepairs) {
        click("allowRepairs");
    }
    click("connectNext");
    await("the profile to be saved", [&] { return visible("connectFlow") == nullptr; });
}

void ConnectDriver::connectShop(const ConnectAnswers& answers) {
    fillSources(answers);
    continueToColumns();
    continueToReview();
    if (!answers.amountUnit.isEmpty()) {
        choose("orders.amount_unit", answers.amountUnit);
    }
    finish(answers);
}

} // namespace chargeonce::test
