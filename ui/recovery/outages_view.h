#pragma once

#include "models/jobs/shop_watch.h"
#include "models/replay/run_preview.h"

#include <QWidget>

class QVBoxLayout;

namespace chargeonce {

struct EndpointRecord;
class ListPanel;
class ReplyPane;
class StateView;
class Tabs;

/// What Paystack recorded of the shop's replies: the outages, the failed webhooks and the latest ones.
class OutagesView : public QWidget {
    Q_OBJECT

public:
    explicit OutagesView(ShopWatch& watch);

signals:
    void repairRequested(const chargeonce::RepairSelection& selection);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void read();
    void showOutages(const EndpointRecord& record);
    void showList();

    ShopWatch& m_watch;
    QVBoxLayout* m_outages;
    Tabs* m_which;
    ListPanel* m_list;
    ReplyPane* m_pane;
    StateView* m_states = nullptr;
    std::vector<SentWebhook> m_failed;
    std::vector<SentWebhook> m_latest;
    Moment m_readAt;
    JobPool m_pool; ///< A long outage takes many paced requests to list.
    LatestJob m_job;
};

} // namespace chargeonce
