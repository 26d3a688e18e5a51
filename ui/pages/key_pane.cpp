#include "ui/pages/key_pane.h"

#include "models/items/indented_json.h"
#include "models/items/standings.h"
#include "models/paystack/webhook_event.h"
#include "ui/evidence/facts.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QRegularExpression>

namespace chargeonce {
namespace {

QString responseText(const StoredResponse& response) {
    QStringList lines{fill("HTTP %1", response.status)};
    bool isJson = false;
    for (const auto& [name, value] : response.headers) {
        lines.append(QString::fromUtf8(name + ": " + value));
        isJson = isJson || (name.toLower() == "content-type" && value.contains("json"));
    }
    const QByteArray body = masked(response.body);
    return lines.join(u'\n') + "\n\n" + QString::fromUtf8(isJson ? indentedJson(body) : body);
}

} // namespace

KeyPane::KeyPane(const QTimeZone& zone) : DetailPane("Key", theme::padding), m_zone(zone) {}

void KeyPane::showKey(const KeyRecord& key) {
    const KeyState state = key.stateAt(currentTime());
    if (m_shown == std::pair(key, state)) {
        return;
    }
    m_shown = {key, state};
    show();

    auto* facts = new Facts(m_zone);
    facts->add("State", standingOf(state));
    facts->add("Route", key.id.route());
    facts->add("Claimed", key.claimedAt);
    facts->add("Finished", orBlank(key.finishedAt));
    facts->add(state == KeyState::Expired ? "Expired" : "Expires", key.expiresAt);
    // In groups, which gives the line somewhere to break.
    QString fingerprint = key.fingerprint;
    facts->add("Fingerprint", fingerprint.replace(QRegularExpression("(.{16})(?=.)"), "\\1 "),
               TextStyle::Mono);

    QVBoxLayout* column = rebuild();
    column->addWidget(makeValue(key.id.key, m_zone, TextStyle::Strong));
    if (!key.note.isEmpty()) {
        column->addWidget(makeParagraph(key.note));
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
