#pragma once

#include "models/findings/alert_news.h"
#include "models/jobs/shop_watch.h"

#include <QDeadlineTimer>

namespace chargeonce {

/// Tells the desktop's notification service of new high and critical alerts. Those that follow each other
/// closely update one notice. Without such a service it does nothing.
class AlertNotifier : public QObject {
    Q_OBJECT

public:
    AlertNotifier(ShopWatch& watch, QObject* parent);

    /// False until the first catching up is over. What that finds is on the screen already, and is not news.
    bool isListening() const { return m_known.has_value(); }

signals:
    /// The person clicked the notice.
    void opened();

private slots:
    void onActionInvoked(uint id, const QString& action);

private:
    void look();
    void announce();

    ShopWatch& m_watch;
    QTimer m_clock;
    LatestJob m_read;
    bool m_isLookDue = true;
    bool m_isSending = false;
    std::optional<std::set<Raising>> m_known;
    AlertNews m_flood;
    QDeadlineTimer m_floodEnd;
    uint m_noticeId = 0;
};

} // namespace chargeonce
