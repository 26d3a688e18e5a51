#include "ui/dialogs/reason_dialog.h"

#include "ui/widgets/banner.h"

#include <QBoxLayout>

namespace chargeonce {

ReasonDialog::ReasonDialog(ShopWatch& watch, const QString& action, const QString& verdict,
                           const QString& effect, Change change, QWidget* parent)
    : ChangeDialog(watch, action, parent), m_change(std::move(change)) {
    body()->addWidget(makeParagraph(verdict, TextStyle::Strong));
    body()->addWidget(makeParagraph(effect, TextStyle::Muted));
    setStage(Stage::Asking);
}

void ReasonDialog::confirm(const QString& reason) {
    watch().workers().run(
        Lane::Change, this, [change = m_change, reason](Session& session) { change(session, reason); },
        [this](const Result<void>& result) {
            watch().noteTriage();
            if (result) {
                accept();
            } else {
                banner().showFailure("That was not saved", result.error());
                setStage(Stage::Asking);
            }
        });
}

} // namespace chargeonce
