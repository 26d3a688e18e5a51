#include "ui/pages/sources_card.h"

#include "models/items/standings.h"
#include "ui/pages/assurance_text.h"
#include "ui/widgets/badge.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace chargeonce {
namespace {

// In the order of `namedSources`.
constexpr auto purposes = std::to_array(
    {"Orders and processed webhooks.", "Charges, refunds and disputes.", "Orders set against charges."});

QString remarkOf(const SourceHealth& source, const QString& purpose) {
    if (source.failure) {
        return source.readAt ? fill("Last read %1.", textOf(TimeSince{*source.readAt}, {})) : "Not read yet.";
    }
    if (!source.activity.isEmpty()) {
        return source.activity;
    }
    return source.note.isEmpty() ? purpose : source.note;
}

} // namespace

QWidget* makeSourcesCard(ShopWatch& watch) {
    auto* card = new Card("Sources");
    QPushButton* check = makeButton("Check now", "checkNow", ButtonKind::Quiet, "refresh");
    QObject::connect(check, &QPushButton::clicked, &watch, &ShopWatch::refresh);
    card->addToHeading(check);

    const auto sources = namedSources(watch.health());
    for (std::size_t position = 0; position < sources.size(); ++position) {
        auto* badge = new Badge;
        QLabel* remark = makeParagraph({}, TextStyle::Caption);
        QHBoxLayout* heading = makeRow();
        heading->addWidget(makeElidedLabel(sources[position].first), 1);
        heading->addWidget(badge);
        QVBoxLayout* entry = makeColumn(nullptr, 2);
        entry->addLayout(heading);
        entry->addWidget(remark);
        card->body()->addWidget(makeDivider());
        card->body()->addLayout(entry);

        const auto update = [&watch, position, badge, remark] {
            const SourceHealth source = namedSources(watch.health())[position].second;
            const Standing standing = standingOf(source, currentTime());
            badge->setState(standing.label, standing.tone);
            remark->setText(remarkOf(source, purposes.at(position)));
        };
        QObject::connect(&watch, &ShopWatch::statusChanged, card, update);
        update();
    }
    card->body()->addStretch();
    return card;
}

} // namespace chargeonce
