#pragma once

#include "models/jobs/shop_watch.h"

#include <QDialog>

class QHBoxLayout;
class QLineEdit;
class QProgressBar;
class QPushButton;
class QVBoxLayout;

namespace chargeonce {

class Banner;

/// The frame of every dialog that changes something: what will happen, a reason, and one button.
/// It cannot be closed while the change is under way, so its outcome is always seen.
class ChangeDialog : public QDialog {
    Q_OBJECT

public:
    ~ChangeDialog() override;

    void reject() override;
    /// False where it was cancelled.
    bool isOver() const { return m_stage == Stage::Over; }

protected:
    enum class Stage {
        Checking, ///< Reading, and free to be cancelled.
        Choosing, ///< Waiting for something else than the reason.
        Asking,
        Changing,
        Over, ///< Nothing more can be done here.
    };

    /// `action` is both the title and the button.
    ChangeDialog(ShopWatch& watch, const QString& action, QWidget* parent);

    void resizeEvent(QResizeEvent* event) override;
    virtual void confirm(const QString& reason) = 0;

    void setStage(Stage stage);
    /// Says that the subject is being read afresh.
    void showChecking(const QString& subject);
    /// Adds a field below the reason. The change waits until `accepts` takes what is in it.
    QLineEdit* askToType(const QString& title, const QString& name,
                         std::function<bool(const QString&)> accepts);
    /// For a next step, beside Close.
    void addClosingButton(QPushButton* button);
    /// Both add to the body, and add nothing for an empty list.
    void addWarnings(const QStringList& warnings);
    void addSteps(const QString& title, const QStringList& steps);
    /// Says that the change failed, or that its outcome is unknown.
    void showUnfinished(const Failure& failure);
    ShopWatch& watch() const { return m_watch; }
    Banner& banner() const { return *m_banner; }
    QVBoxLayout* body() const { return m_body; }

private:
    void updateConfirm();
    void fitContent();

    ShopWatch& m_watch;
    Stage m_stage = Stage::Checking;
    Banner* m_banner;
    QWidget* m_content;
    QVBoxLayout* m_body;
    QWidget* m_scroll;
    QProgressBar* m_progress;
    QLineEdit* m_reason;
    QWidget* m_reasonSection;
    QHBoxLayout* m_typedRow;
    std::vector<std::pair<QLineEdit*, std::function<bool(const QString&)>>> m_typed;
    QHBoxLayout* m_buttons;
    QPushButton* m_close;
    QPushButton* m_confirm;
    QPointer<QWidget> m_scrim;
};

} // namespace chargeonce
