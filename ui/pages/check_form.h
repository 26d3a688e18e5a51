#pragma once

#include "models/checks/check.h"
#include "models/domain/charge.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QVBoxLayout;

namespace chargeonce {

struct Profile;

/// What one kind of check asks for. Nothing typed here is stored.
class CheckForm : public QWidget {
    Q_OBJECT

public:
    CheckForm(CheckKind kind, const Profile& profile);

    /// Throws an `Invalid` failure for a duration that cannot be read.
    CheckRequest request() const;
    /// Offers these for the webhook check, and keeps a reference that the person typed.
    void suggest(const Result<std::vector<Charge>>& charges);

signals:
    void submitted();

private:
    void addField(QWidget* field, const QString& help = {});
    QLineEdit* addLine(QLineEdit* field, const QString& help = {});
    QComboBox* addTypedChoice(const QString& label, const QString& name, const QString& placeholder);
    QPlainTextEdit* addBody(const QString& label, const QString& name, const QString& placeholder);
    void addHeaders();
    void describeCharge();

    CheckKind m_kind;
    QVBoxLayout* m_column;
    Result<std::vector<Charge>> m_suggested;
    // Each is null where this kind of check has no use for it.
    QComboBox* m_url = nullptr;
    QComboBox* m_reference = nullptr;
    QLabel* m_charge = nullptr;
    QLineEdit* m_order = nullptr;
    QLineEdit* m_wait = nullptr;
    QLineEdit* m_keyLife = nullptr;
    QPlainTextEdit* m_body = nullptr;
    QPlainTextEdit* m_otherBody = nullptr;
    std::vector<QLineEdit*> m_headers;
};

} // namespace chargeonce
