#pragma once

#include "models/domain/finding.h"
#include "models/workspace/workspace.h"

namespace chargeonce {

enum class AlertId : std::int64_t {};

enum class AlertState { New, Acknowledged, Dismissed, Closed };
constexpr auto namesOf(AlertState /*tag*/) {
    return std::to_array<EnumName<AlertState>>({{AlertState::New, "new", "New"},
                                                {AlertState::Acknowledged, "acknowledged", "Acknowledged"},
                                                {AlertState::Dismissed, "dismissed", "Dismissed"},
                                                {AlertState::Closed, "closed", "Resolved"}});
}

/// A stored finding, with what people have done about it.
struct Alert {
    AlertId id{};
    Finding finding;
    AlertState state = AlertState::New;
    Moment raisedAt;
    std::optional<Moment> closedAt;

    bool isOpen() const { return state == AlertState::New || state == AlertState::Acknowledged; }
    friend bool operator==(const Alert&, const Alert&) = default;
};

struct AlertFilter {
    std::vector<AlertState> states{AlertState::New, AlertState::Acknowledged};
    std::optional<FindingKind> kind;
    std::optional<Severity> severity;
    bool owedOnly = false;
    QString search; ///< Any part of an order id, a reference or an e-mail address.
};

/// Of the open alerts. Money is listed per currency.
struct AlertTotals {
    std::int64_t open = 0;
    std::map<FindingKind, std::int64_t> byKind;
    std::vector<Money> owed;
    std::int64_t owedAlerts = 0;
    std::vector<Money> paidNotFulfilled;
};

/// Whether a finding says more than it did, so that a dismissal of it no longer stands.
bool hasNewEvidence(const Finding& now, const Finding& before);

class AlertStore {
public:
    explicit AlertStore(Workspace workspace) : m_workspace(workspace) {}

    /// Worst first: by severity, then amount.
    Page<Alert> list(const AlertFilter& filter, const PageRequest& request);
    std::optional<Alert> find(AlertId id);
    /// The alerts, dismissed ones too, that name any of these and are not closed.
    std::vector<Alert> naming(const std::vector<OrderId>& orderIds, const std::vector<Reference>& references);
    /// Closed ones too.
    std::vector<Alert> anchoredAt(const QStringList& anchors);
    AlertTotals totals();
    /// Rises with every change, by whichever process.
    std::int64_t revision();

    /// Stores a finding under its identity. A dismissed one reopens only on new evidence.
    void raise(const std::vector<Finding>& findings);
    void close(const std::vector<AlertId>& ids);
    void setState(AlertId id, AlertState state);

private:
    Workspace m_workspace;
};

} // namespace chargeonce
