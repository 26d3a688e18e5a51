#pragma once

#include "models/core/failure.h"
#include "ui/widgets/labels.h"

#include <QStackedWidget>

class QProgressBar;
class QPushButton;

namespace chargeonce {

/// A thin bar for long work; it sweeps until it is given a range.
QProgressBar* makeProgressBar(const QString& accessibleName);

/// Shows its content, or in its place a loading, empty or error state.
class StateView : public QStackedWidget {
    Q_OBJECT

public:
    explicit StateView(QWidget* content);

    void showContent();
    void showLoading(const QString& title, const QString& detail = {});
    void showEmpty(const QIcon& icon, const QString& title, const QString& detail = {});
    /// Offers "Try again".
    void showFailure(const QString& title, const Failure& failure);

    bool isShowingContent() const { return currentIndex() == 0; }

signals:
    void retryRequested();

private:
    void showState(const QIcon& icon, const QString& title, const QString& detail);

    Glyph* m_glyph;
    QLabel* m_title;
    QLabel* m_detail;
    QProgressBar* m_progress;
    QPushButton* m_retry;
};

} // namespace chargeonce
