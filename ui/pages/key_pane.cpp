#include "ui/pages/key_pane.h"

#include "models/items/indented_json.h"
#include "models/items/standings.h"
#include "models/paystack/webhook_event.h"
#include "ui/dialogs/release_dialog.h"
#include "ui/evidence/facts.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QRegularExpression>

namespace chargeonce {
namespace {

QString responseText(const StoredResponse& response) {
    QStringList lines{response.status > 0 ? fill("HTTP %1", response.status) : "No status was recorded"};
    bool isJson = false;
    for (const auto& [name, value] : response.headers) {
        lines.append(QString::fromUtf8(name + ": " + value));
        isJson = isJson || (name.toLower() == "content-type" && value.contains("json"));
    }
    const QByteArray body = masked(response.body);
    return lines.join(u'\n') + "\n\n" + QString::fromUtf8(isJson ? indentedJson(body) : body);
}

} // namespace

KeyPane::KeyPane(ShopWatch& watch) : DetailPane("Key", theme::padding), m_watch(watch) {}

void KeyPane::showKey(const KeyRecord& key) {
    const KeyState state = key.stateAt(currentTime());
    const bool canRelease = isReleasable(key, m_watch.profile(), currentTime());
    if (m_shown == std::tuple(key, state, canRelease)) {
        return;
    }
    m_shown = {key, state, canRelease};
    show();

    auto* facts = new Facts(m_watch.zone());
    facts->add("State", standingOf(state));
    facts->add("Route", key.id.route());
    facts->add("Claimed", key.hasClaimTime() ? key.claimedAt : CellValue());
    facts->add("Finished", orBlank(key.finishedAt));
    facts->add(state == KeyState::Expired ? "Expired" : "Expires",
               key.hasExpiry() ? key.expiresAt : CellValue());
    // In groups, which gives the line somewhere to break.
    QString fingerprint = key.fingerprint;
    facts->add("Fingerprint", fingerprint.replace(QRegularExpression("(.{16})(?=.)"), "\\1 "),
               TextStyle::Mono);

    QVBoxLayout* column = rebuild();
    column->addWidget(makeValue(key.id.key, m_watch.zone(), TextStyle::Strong));
    if (!key.note.isEmpty()) {
        column->addWidget(makeParagraph(key.note));
    }
    if (canRelease) {
        QPushButton* release = makeButton("Release key…", "releaseKey", ButtonKind::Primary);
        connect(release, &QPushButton::clicked, this, [this, id = key.id] {
            auto* dialog = new ReleaseDialog(m_watch, id, this);
            connect(dialog, &QDialog::finished, this, [this, dialog] {
                if (dialog->isOver()) {
                    emit releaseEnded();
                }
            });
            dialog->open();
        });
        column->addWidget(release, 0, Qt::AlignLeft);
    }
    column->addWidget(facts);
    column->addWidget(
        makeSection("Stored response",
                    key.response ? makeCodeView(responseText(*key.response), "Stored response", "response")
                                 : makeParagraph("None is stored.", TextStyle::Muted)));
}

void KeyPane::clear() {
    m_shown.reset();
    stepAside();
}

} // namespace chargeonce
