#pragma once

#include "models/findings/alert_store.h"
#include "models/fulfillment/repair_kind.h"
#include "models/keys/key_record.h"
#include "models/webhooks/inbox_record.h"

#include <QWidget>

namespace chargeonce {

/// How one page asks for another, without knowing it. The page that answers then asks to be shown.
class Navigator : public QObject {
    Q_OBJECT

signals:
    void pageRequested(QWidget* page);
    void searchFocusRequested();

    void alertsRequested(const chargeonce::AlertFilter& filter);
    void keysRequested(const chargeonce::KeyFilter& filter);
    void inboxRequested(const chargeonce::InboxFilter& filter);
    void recoveryRequested();
    void bulkRepairRequested(chargeonce::RepairKind kind,
                             const std::vector<chargeonce::Reference>& references);
    void lookupRequested(const QString& text);
    void verifyRequested(const chargeonce::Reference& reference);
    void repairRequested(chargeonce::RepairKind kind, const chargeonce::Reference& reference);
    void refundRequested(const chargeonce::Reference& reference);
};

} // namespace chargeonce
