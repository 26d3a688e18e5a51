#pragma once

#include "models/jobs/shop_watch.h"
#include "models/lookup/lookup.h"
#include "ui/widgets/detail_pane.h"

class QLabel;

namespace chargeonce {

class Banner;
class Navigator;

/// Answers "was this customer charged twice?": from our copy at once, then from Paystack itself.
class LookupPage : public DetailPane {
    Q_OBJECT

public:
    LookupPage(ShopWatch& watch, Navigator& navigator);

    void lookUpText(const QString& text);

protected:
    void focusInEvent(QFocusEvent* event) override;

private:
    void finish(const Result<LookupResult>& live);
    void render(const LookupResult& result, bool isProvisional);
    QLayout* makeMainColumn(const LookupResult& result);
    QWidget* makeSideColumn(const LookupResult& result, bool isProvisional);

    ShopWatch& m_watch;
    Navigator& m_navigator;
    QWidget* m_busy;
    QLabel* m_activity;
    Banner* m_problem;
    QString m_text;
    bool m_hasResult = false;
    LatestJob m_stored;
    LatestJob m_live;
};

} // namespace chargeonce
