#include "ui/shell/page_list.h"

#include "ui/pages/alerts_page.h"
#include "ui/pages/audit_page.h"
#include "ui/pages/checks_page.h"
#include "ui/pages/keys_page.h"
#include "ui/pages/lookup_page.h"
#include "ui/pages/orders_page.h"
#include "ui/pages/overview_page.h"
#include "ui/pages/verify_page.h"
#include "ui/pages/webhooks_page.h"
#include "ui/reconcile/reconcile_page.h"
#include "ui/recovery/recovery_page.h"

namespace chargeonce {
namespace {

template <class Widget>
PageEntry page(const QString& label, const QString& iconName) {
    return {label, iconName,
            [](ShopWatch& watch, Navigator& navigator) { return new Widget(watch, navigator); }};
}

} // namespace

std::vector<PageEntry> pageList() {
    return {
        page<OverviewPage>("Overview", "overview"),
        page<AlertsPage>("Alerts", "bell"),
        page<LookupPage>("Lookup", "search"),
        page<OrdersPage>("Orders", "orders"),
        page<WebhooksPage>("Webhooks", "bolt"),
        page<RecoveryPage>("Recovery", "undo"),
        page<KeysPage>("Keys", "key"),
        page<VerifyPage>("Verify", "shield"),
        page<ReconcilePage>("Reconcile", "chart"),
        page<ChecksPage>("Checks", "flask"),
        page<AuditPage>("Audit", "note"),
    };
}

} // namespace chargeonce
