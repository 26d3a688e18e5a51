#include "ui/evidence/charge_comparison.h"

#include "models/items/standings.h"
#include "ui/evidence/facts.h"
#include "ui/widgets/badge.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QGridLayout>

namespace chargeonce {
namespace {

constexpr int chargesPerRow = 2;
constexpr std::size_t mostShown = 12;

QWidget* makeChargeCard(const Charge& charge, const QTimeZone& zone, bool isKept) {
    auto* card = new Card;
    const Standing standing = standingOf(charge);
    QHBoxLayout* heading = makeRow();
    heading->addWidget(makeElidedLabel(toText(charge.amount), TextStyle::Heading), 1);
    if (isKept) {
        heading->addWidget(new Badge("Keep", Tone::Info));
    }
    heading->addWidget(new Badge(standing.label, standing.tone));

    auto* facts = new Facts(zone);
    facts->add("Reference", charge.reference.text(), TextStyle::Mono);
    facts->add("Transaction", toText(charge.id), TextStyle::Mono);
    facts->add("Method", charge.paymentMethod());
    facts->add("Started", charge.createdAt);
    facts->add("Paid", orBlank(charge.paidAt));
    if (!charge.tookMoney()) {
        facts->add("Response", charge.gatewayResponse);
    } else if (charge.returned().minor > 0) {
        facts->add("Returned", charge.returned());
    }
    card->body()->addLayout(heading);
    card->body()->addWidget(facts);
    card->body()->addStretch();
    return card;
}

} // namespace

QWidget* makeChargeComparison(const std::vector<Charge>& charges, const QTimeZone& zone,
                              const Reference& kept) {
    auto* comparison = new QWidget;
    comparison->setObjectName("charges");
    auto* grid = new QGridLayout(comparison);
    grid->setContentsMargins({});
    grid->setSpacing(theme::wideGap);
    int position = 0;
    for (const Charge& charge : charges | std::views::take(mostShown)) {
        grid->addWidget(makeChargeCard(charge, zone, charge.reference == kept), position / chargesPerRow,
                        position % chargesPerRow);
        grid->setColumnStretch(position++ % chargesPerRow, 1);
    }
    if (charges.size() > mostShown) {
        const QString more = fill("%1 more are in the customer's lookup.", charges.size() - mostShown);
        grid->addWidget(makeParagraph(more, TextStyle::Muted), grid->rowCount(), 0, 1, chargesPerRow);
    }
    return comparison;
}

} // namespace chargeonce
