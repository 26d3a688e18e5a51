#pragma once

#include "models/jobs/verify_batch.h"
#include "ui/widgets/detail_pane.h"

namespace chargeonce {

class Navigator;

/// Paystack's record beside the order, with the differences marked.
class VerificationPane : public DetailPane {
    Q_OBJECT

public:
    explicit VerificationPane(Navigator& navigator);

    void showEntry(const VerifyBatch::Entry& entry, bool isBatchRunning);
    /// The next entry is drawn afresh, even if it is for the reference now shown.
    void forget() { m_shown.reset(); }

signals:
    void retryRequested();

private:
    void render(const Verification& verification);

    Navigator& m_navigator;
    std::optional<Reference> m_shown;
};

} // namespace chargeonce
