#pragma once

#include "models/items/trail.h"
#include "models/jobs/shop_watch.h"
#include "ui/widgets/detail_pane.h"

namespace chargeonce {

class Navigator;

/// The detail of an order, a webhook or a reference: its own facts, then what else is held under it.
class TrailPane : public DetailPane {
public:
    struct Subject {
        QString title;
        OrderId orderId;
        Reference reference;
        QString remark;
        std::optional<Marker> marker;
        bool showsAlerts = true;

        friend bool operator==(const Subject&, const Subject&) = default;
    };

    TrailPane(ShopWatch& watch, Navigator& navigator);

    void showSubject(const Subject& subject);
    void clear();

protected:
    /// For a pane with something of its own to put under the title. It may give null.
    virtual QWidget* makeLead(const Trail& /*trail*/) { return nullptr; }
    /// Has the next read draw the pane again, though the trail is the same.
    void forgetShown() { m_shown.reset(); }

private:
    void load();
    void render(const Subject& subject, const Trail& trail);
    QWidget* makeButtons(const Subject& subject, const Trail& trail);

    ShopWatch& m_watch;
    Navigator& m_navigator;
    LatestJob m_load;
    std::optional<Subject> m_subject;
    std::optional<std::pair<Subject, Trail>> m_shown;
};

} // namespace chargeonce
