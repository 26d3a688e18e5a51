#include "ui/evidence/work_views.h"

#include "models/items/standings.h"
#include "ui/evidence/facts.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <ranges>

namespace chargeonce {
namespace {

constexpr std::size_t mostAttempts = 100;

} // namespace

QWidget* makeAttempts(const WorkProgress& progress, const std::vector<WorkAttempt>& attempts,
                      const QTimeZone& zone) {
    auto* view = new QWidget;
    QVBoxLayout* column = makeColumn(view);
    const bool isUnderWay = !attempts.empty() && !attempts.back().finishedAt;
    if (progress.state == WorkState::Waiting && !isUnderWay) {
        column->addWidget(makeParagraph(
            fill("A running gateway tries at %1.", localText(progress.dueAt, zone)), TextStyle::Muted));
    } else if (attempts.empty()) {
        column->addWidget(makeParagraph("None is recorded.", TextStyle::Muted));
    }
    for (const WorkAttempt& tried : attempts | std::views::reverse | std::views::take(mostAttempts)) {
        const QString outcome = tried.finishedAt ? outcomeText(tried.outcome) : "No result recorded";
        QHBoxLayout* heading = makeRow();
        heading->addWidget(makeElidedLabel(fill("%1. %2", tried.number, outcome)), 1);
        heading->addWidget(makeLabel(localText(tried.startedAt, zone), TextStyle::Caption));
        QVBoxLayout* entry = makeColumn(nullptr, 2);
        entry->addLayout(heading);
        if (!tried.detail.isEmpty()) {
            entry->addWidget(makeParagraph(tried.detail, TextStyle::Muted));
        }
        column->addLayout(entry);
    }
    if (attempts.size() > mostAttempts) {
        column->addWidget(
            makeParagraph(fill("Only the latest %1 are shown.", mostAttempts), TextStyle::Muted));
    }
    return view;
}

QWidget* makeDeliveryView(const DeliveryDetail& detail, const QTimeZone& zone, QWidget* button) {
    const Delivery& delivery = detail.delivery;
    auto* facts = new Facts(zone);
    facts->add("State", deliveryStanding(delivery.progress.state));
    facts->add("Key", delivery.idempotencyKey, TextStyle::Mono);
    auto* view = new QWidget;
    QVBoxLayout* column = makeColumn(view, theme::wideGap);
    column->addWidget(facts);
    if (button) {
        column->addWidget(button, 0, Qt::AlignLeft);
    }
    column->addWidget(makeAttempts(delivery.progress, detail.attempts, zone));
    return makeSection(fill("Delivery of order %1", delivery.orderId), view);
}

QString retryDeliveryEffect() {
    return "A running gateway sends it to the shop again at once, under the same Idempotency-Key. If you "
           "have "
           "delivered the order by hand, cancel: the shop may ship it again.";
}

} // namespace chargeonce
