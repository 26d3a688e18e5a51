#pragma once

#include "ui/connect/connect_step.h"

namespace chargeonce {

class SampleTable;
class StatusEditor;

/// Settles what the statuses mean and the amount's unit, above rows that show the result.
class ReviewStep : public ConnectStep {
public:
    explicit ReviewStep(ConnectDraft& draft);

    void enter() override;
    void submit() override;
    void leave() override;

private:
    Card* makeAmountCard();
    void takeSurvey(const std::vector<StatusUse>& surveyed);
    void compareAmounts();
    void showUnit(std::optional<AmountUnit> unit);
    void showCurrency(Currency currency);
    void showUnitFinding();
    /// Writes the choices into the draft, and reads the sample again.
    void applyChoices();

    StatusEditor* m_statuses;
    SampleTable* m_sample;
    QComboBox* m_unit = makeFormChoice("Amounts are stored in", "orders.amount_unit");
    QComboBox* m_currency = makeFormChoice("Currency of every order", "orders.default_currency");
    Banner* m_unitResult = new Banner("unitResult");
    std::optional<UnitFinding> m_finding;
    bool m_isSurveyed = false;
    LatestJob m_surveyJob;
    LatestJob m_unitJob;
    LatestJob m_sampleJob;
};

} // namespace chargeonce
