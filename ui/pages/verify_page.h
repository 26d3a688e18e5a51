#pragma once

#include "models/jobs/shop_watch.h"

#include <QWidget>

class QLabel;
class QPlainTextEdit;
class QProgressBar;
class QPushButton;

namespace chargeonce {

class Banner;
class KeyedTableModel;
class Navigator;
class RecordTable;
class VerificationPane;
class VerifyBatch;

/// Asks Paystack about one reference or a pasted list, and sets each answer beside its order.
class VerifyPage : public QWidget {
    Q_OBJECT

public:
    VerifyPage(ShopWatch& watch, Navigator& navigator);

    void verifyOne(const Reference& reference);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QWidget* makeInputColumn();
    void start();
    void verify(const std::vector<Reference>& references);
    void showProgress();
    void repeatChosen();

    VerifyBatch* m_batch;
    KeyedTableModel* m_model;
    RecordTable* m_table;
    QPlainTextEdit* m_input;
    QPushButton* m_start;
    QPushButton* m_cancel;
    QProgressBar* m_progress;
    QLabel* m_summary;
    Banner* m_problem;
    VerificationPane* m_pane;
    std::size_t m_chosen = 0;
};

} // namespace chargeonce
