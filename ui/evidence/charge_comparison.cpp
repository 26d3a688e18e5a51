#include "ui/evidence/charge_comparison.h"

#include "models/items/standings.h"
#include "ui/evidence/facts.h"
#include "ui/widgets/badge.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QGridLayout>

#include <ranges>

namespace chargeonce {
namespace {

constexpr int cardsPerRow = 2;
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

QWidget* makeOrderCard(const Order& order, const QTimeZone& zone) {
    auto* card = new Card(fill("Order %1", order.id));
    card->body()->addWidget(makeOrderFacts(order, zone));
    card->body()->addStretch();
    return card;
}

} // namespace

QWidget* makeChargeComparison(const Evidence& evidence, const QTimeZone& zone, const Reference& kept) {
    std::vector<QWidget*> cards;
    for (const Charge& charge : evidence.charges | std::views::take(mostShown)) {
        cards.push_back(makeChargeCard(charge, zone, charge.reference == kept));
    }
    for (const Order& order : evidence.orders | std::views::take(mostShown)) {
        cards.push_back(makeOrderCard(order, zone));
    }

    auto* comparison = new QWidget;
    auto* grid = new QGridLayout(comparison);
    grid->setContentsMargins({});
    grid->setSpacing(theme::wideGap);
    for (int position = 0; position < std::ssize(cards); ++position) {
        const int column = position % cardsPerRow;
        const bool isLast = position + 1 == std::ssize(cards);
        grid->addWidget(cards[static_cast<std::size_t>(position)], position / cardsPerRow, column, 1,
                        isLast ? cardsPerRow - column : 1);
        grid->setColumnStretch(column, 1);
    }
    if (const std::size_t more = evidence.charges.size() + evidence.orders.size() - cards.size(); more > 0) {
        grid->addWidget(makeParagraph(fill("%1 more are in the customer's lookup.", more), TextStyle::Muted),
                        grid->rowCount(), 0, 1, cardsPerRow);
    }
    return comparison;
}

} // namespace chargeonce
