#pragma once

#include "models/jobs/shop_watch.h"

#include <QWidget>

class QComboBox;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;

namespace chargeonce {

class Banner;
class TrialPane;

/// Edits a payload, sends it to a test shop, and shows each request and response.
class WorkbenchView : public QWidget {
public:
    explicit WorkbenchView(ShopWatch& watch);

private:
    void load();
    void send();
    void copyAsCurl();

    ShopWatch& m_watch;
    QLineEdit* m_reference;
    QPlainTextEdit* m_payload;
    QComboBox* m_copies;
    QPushButton* m_send;
    Banner* m_notice;
    TrialPane* m_pane;
    LatestJob m_load;
};

} // namespace chargeonce
