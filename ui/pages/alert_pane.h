#pragma once

#include "models/findings/triage.h"
#include "models/jobs/shop_watch.h"
#include "models/webhooks/inbox_reports.h"
#include "ui/widgets/detail_pane.h"

class QLineEdit;
class QPushButton;

namespace chargeonce {

class Banner;
class Navigator;

/// One alert: its verdict, the next step, the evidence, and what people have done about it.
class AlertPane : public DetailPane {
    Q_OBJECT

public:
    AlertPane(ShopWatch& watch, Navigator& navigator);

    void showAlert(AlertId id);
    void clear();

signals:
    void relatedChosen(const chargeonce::Alert& alert);

protected:
    void showEvent(QShowEvent* event) override;

private:
    using Reasoned = std::function<void(Session&, AlertId, const QString& reason)>;

    struct Shown : AlertDetail {
        std::vector<Alert> related;             ///< Other open alerts on the same orders or charges.
        std::optional<DeliveryDetail> delivery; ///< Of the order, where the alert is about that.
    };

    static Shown read(Session& session, AlertId id);
    void load();
    void render(const Shown& detail);
    QLayout* makeButtons(const Alert& alert);
    QPushButton* makeNextStep(const Alert& alert);
    QPushButton* makeDeliveryStep(const Alert& alert);
    void
    change(const std::function<void(Session&, AlertId)>& work, const std::function<void()>& done = [] {});
    void askReason(const QString& action, const Alert& alert, const QString& effect, const Reasoned& work);
    void addNote();

    ShopWatch& m_watch;
    Navigator& m_navigator;
    Banner* m_problem;
    QWidget* m_noteBar;
    QLineEdit* m_note;
    LatestJob m_load;
    Job m_change;
    std::optional<AlertId> m_id;
    std::optional<Shown> m_shown;
};

} // namespace chargeonce
