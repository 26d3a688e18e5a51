#include "ui/reconcile/tie_dialog.h"

#include "models/items/review_lists.h"
#include "models/reconcile/review_actions.h"
#include "ui/evidence/facts.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"

namespace chargeonce {

TieDialog::TieDialog(ShopWatch& watch, ReviewRow payment, QWidget* parent)
    : ChangeDialog(watch, "Tie to an order", parent), m_payment(std::move(payment)),
      m_order(makeField("Order id", "tieOrder", "The order's id in the shop")),
      m_find(makeButton("Preview", "previewTie")) {
    body()->addWidget(
        makeParagraph(fill("%1 was paid as %2.", m_payment.amount, subjectOf(m_payment)), TextStyle::Strong));
    body()->addWidget(makeParagraph("Once it is tied, alerts, lookup and reviews count it toward the order. "
                                    "Nothing changes in the shop or at Paystack.",
                                    TextStyle::Muted));
    auto* entry = new QWidget;
    QHBoxLayout* row = makeRow(entry);
    row->addWidget(m_order, 1);
    row->addWidget(m_find);
    body()->addWidget(makeSection("Order", entry));

    connect(m_find, &QPushButton::clicked, this, &TieDialog::preview);
    connect(m_order, &QLineEdit::returnPressed, this, &TieDialog::preview);
    // Only the order that was previewed can be confirmed.
    connect(m_order, &QLineEdit::textChanged, this, [this] {
        m_preview.abandon();
        banner().hide();
        setStage(Stage::Choosing);
    });
    setStage(Stage::Choosing);
    m_order->setFocus();
}

void TieDialog::preview() {
    m_previewed = OrderId(m_order->text().trimmed());
    if (m_previewed.isEmpty()) {
        return;
    }
    setStage(Stage::Checking);
    m_preview = watch().workers().run(
        Lane::Network, this,
        [payment = m_payment, order = m_previewed](Session& session) {
            return previewTie(session, payment, order);
        },
        [this](const Result<QString>& effect) {
            if (effect) {
                banner().showMessage(Tone::Info, "With this tie", *effect);
            } else {
                banner().showFailure("These cannot be tied", effect.error());
            }
            setStage(effect ? Stage::Asking : Stage::Choosing);
        });
}

void TieDialog::confirm(const QString& reason) {
    m_order->parentWidget()->setEnabled(false);
    watch().workers().run(
        Lane::Change, this,
        [payment = m_payment, order = m_previewed, reason](Session& session) {
            tieByHand(session, payment, order, reason);
        },
        [this](const Result<void>& tied) {
            watch().noteTriage();
            if (tied) {
                watch().refresh();
                accept();
                return;
            }
            m_order->parentWidget()->setEnabled(true);
            showUnfinished(tied.error());
            setStage(Stage::Choosing);
        });
}

} // namespace chargeonce
