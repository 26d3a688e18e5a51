#pragma once

#include "models/jobs/shop_watch.h"
#include "models/webhooks/inbox_reports.h"
#include "ui/dialogs/reason_dialog.h"
#include "ui/widgets/detail_pane.h"

namespace chargeonce {

class Navigator;

/// One event of the gateway's inbox: its attempts, its deliveries and its masked payload.
class EventPane : public DetailPane {
public:
    EventPane(ShopWatch& watch, Navigator& navigator);

    /// It stays current for as long as it is on show.
    void showEventWithId(EventId id);
    void clear();

private:
    void load();
    void render(const EventDetail& detail);
    QLayout* makeButtons(const InboxEvent& event);
    QWidget* makeRetryButton(const QString& action, const QString& name, const QString& subject,
                             const QString& effect, const ReasonDialog::Change& retry);

    ShopWatch& m_watch;
    Navigator& m_navigator;
    LatestJob m_load;
    std::optional<EventId> m_id;
    std::optional<EventDetail> m_shown;
};

} // namespace chargeonce
