#include "ui/connect/review_step.h"

#include "ui/connect/sample_table.h"
#include "ui/connect/status_editor.h"

namespace chargeonce {
namespace {

/// Whether an earlier choice about `column` was made for the column that `mapping` names now.
bool wasReviewed(const std::optional<OrdersMapping>& reviewed, const OrdersMapping& mapping,
                 MappedName OrdersMapping::* column) {
    const auto isSame = [&](MappedName OrdersMapping::* name) {
        return (*reviewed.*name).name.compare((mapping.*name).name, Qt::CaseInsensitive) == 0;
    };
    return reviewed && isSame(&OrdersMapping::table) && isSame(column);
}

} // namespace

ReviewStep::ReviewStep(ConnectDraft& draft)
    : ConnectStep(draft, 1040, "Do these orders read correctly?",
                  "Every alert rests on what a status means and on the unit of an amount."),
      m_statuses(new StatusEditor), m_sample(new SampleTable(profile().timezone)) {
    QHBoxLayout* cards = makeRow(nullptr, theme::padding);
    body()->addLayout(cards);
    cards->addWidget(m_statuses, 3);
    cards->addWidget(makeAmountCard(), 2);
    body()->addWidget(m_sample);

    connect(m_statuses, &StatusEditor::changed, this, &ReviewStep::applyChoices);
    connect(m_unit, &QComboBox::currentIndexChanged, this, &ReviewStep::applyChoices);
    connect(m_currency, &QComboBox::currentIndexChanged, this, &ReviewStep::applyChoices);
}

Card* ReviewStep::makeAmountCard() {
    m_unit->setPlaceholderText("Choose a unit");
    for (const auto& unit : namesOf(AmountUnit{})) {
        m_unit->addItem(unit.label, unit.code);
    }
    m_currency->addItems({"NGN", "GHS", "KES", "ZAR", "XOF", "EGP", "USD"});
    auto* card = new Card("Amounts");
    card->body()->addWidget(labelled(m_unit));
    card->body()->addWidget(m_unitResult);
    card->body()->addWidget(labelled(m_currency));
    card->body()->addStretch();
    return card;
}

void ReviewStep::enter() {
    const OrdersMapping& orders = profile().orders;
    const bool hasAmount = !orders.amount.name.isEmpty();
    problem()->hide();
    m_isSurveyed = false;
    m_finding.reset();
    m_statuses->showStatuses({});
    m_statuses->setEnabled(false);
    m_sample->clear();
    m_unit->setEnabled(hasAmount);
    showUnit(wasReviewed(draft().reviewed, orders, &OrdersMapping::amount) ? orders.amountUnit
                                                                           : std::nullopt);
    showCurrency(orders.defaultCurrency);
    m_currency->parentWidget()->setVisible(hasAmount && orders.currency.name.isEmpty());
    m_unitResult->showMessage(
        hasAmount ? Tone::Neutral : Tone::Warning, {},
        hasAmount ? "Comparing a few orders with Paystack…"
                  : "Without an amount column, totals are not checked and repairs are refused.");

    m_surveyJob = probe(&ShopProbe::surveyStatuses, [this](const Result<std::vector<StatusUse>>& surveyed) {
        if (surveyed) {
            takeSurvey(*surveyed);
        } else {
            m_unitResult->hide();
            m_sample->hide();
            problem()->showFailure("The orders could not be read", surveyed.error());
        }
    });
    m_sample->show();
}

void ReviewStep::leave() {
    m_surveyJob.abandon();
    m_unitJob.abandon();
    m_sampleJob.abandon();
}

void ReviewStep::takeSurvey(const std::vector<StatusUse>& surveyed) {
    const bool isKept = wasReviewed(draft().reviewed, profile().orders, &OrdersMapping::status);
    m_statuses->showStatuses(isKept ? statusesAsMapped(surveyed, profile().orders) : surveyed);
    m_statuses->setEnabled(true);
    m_isSurveyed = true;
    applyChoices();
    if (m_unit->isEnabled()) {
        compareAmounts();
    }
}

void ReviewStep::compareAmounts() {
    m_unitJob = probe(&ShopProbe::findAmountUnit, [this](const Result<UnitFinding>& found) {
        m_finding = found ? *found : UnitFinding{.explanation = found.error().message()};
        // What a person or the profile has chosen stays; a disagreement is shown instead.
        if (m_unit->currentIndex() < 0) {
            showUnit(m_finding->unit);
            showCurrency(m_finding->currency.value_or(profile().orders.defaultCurrency));
        }
        applyChoices();
    });
}

void ReviewStep::showUnit(std::optional<AmountUnit> unit) {
    const QSignalBlocker silence(m_unit);
    m_unit->setCurrentIndex(unit ? m_unit->findData(codeOf(*unit)) : -1);
}

void ReviewStep::showCurrency(Currency currency) {
    const QSignalBlocker silence(m_currency);
    if (m_currency->findText(currency.code()) < 0) {
        m_currency->addItem(currency.code());
    }
    m_currency->setCurrentText(currency.code());
}

void ReviewStep::showUnitFinding() {
    if (!m_finding) {
        return;
    }
    if (!m_finding->unit) {
        m_unitResult->showMessage(Tone::Warning, "The unit could not be worked out",
                                  m_finding->explanation + " Choose it, then check the amounts below.");
    } else if (m_finding->unit == profile().orders.amountUnit) {
        m_unitResult->showMessage(Tone::Good, "Confirmed with Paystack", m_finding->explanation);
    } else {
        m_unitResult->showMessage(Tone::Danger, "Paystack disagrees",
                                  m_finding->explanation +
                                      " In the other unit, amounts are out by a factor of 100.");
    }
}

void ReviewStep::applyChoices() {
    if (!m_isSurveyed) {
        return;
    }
    OrdersMapping& orders = profile().orders;
    orders = withStatuses(orders, m_statuses->statuses());
    orders.amountUnit = fromCode<AmountUnit>(m_unit->currentData().toString());
    orders.defaultCurrency =
        Currency::parse(m_currency->currentText().toStdString()).value_or(orders.defaultCurrency);
    draft().reviewed = orders;
    problem()->hide();
    showUnitFinding();
    m_sampleJob = probe(&ShopProbe::sample, [this](const Result<OrderSample>& sample) {
        m_sample->showSample(sample, profile().orders);
    });
}

void ReviewStep::submit() {
    const OrdersMapping& orders = profile().orders;
    if (!m_isSurveyed) {
        return;
    }
    if (orders.fulfilled.isEmpty()) {
        refuse("No status means fulfilled",
               "Choose the one that the shop gives a paid order, or add it if no order has it yet.");
    } else if (m_unit->isEnabled() && !orders.amountUnit) {
        refuse("The amount's unit is not settled",
               "Choose whether ₦5,000 is stored as 500000 (minor) or 5000 (major).");
    } else {
        emit completed();
    }
}

} // namespace chargeonce
