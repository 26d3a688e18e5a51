#include "ui/pages/audit_page.h"

#include "models/items/audit_list.h"
#include "models/workspace/audit_words.h"
#include "ui/evidence/facts.h"
#include "ui/lists/list_panel.h"
#include "ui/pages/page_parts.h"
#include "ui/pages/workspace_label.h"
#include "ui/theme/icons.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/detail_pane.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/tabs.h"

namespace chargeonce {
namespace {

/// Other consoles and the command line write here too, and nothing announces it.
constexpr auto pollInterval = 2s;

class AuditPane : public DetailPane {
public:
    explicit AuditPane(const QTimeZone& zone) : DetailPane("Audit entry", theme::padding), m_zone(zone) {}

    void showEntry(const AuditEntry& entry) {
        const std::pair stamp(entry.id, entry.result.has_value());
        if (std::exchange(m_shown, stamp) != stamp) {
            show();
            render(entry);
        }
    }

    void clear() {
        m_shown.reset();
        stepAside();
    }

private:
    void render(const AuditEntry& entry) {
        QVBoxLayout* column = rebuild();
        column->addWidget(makeParagraph(actionTitle(entry.intent.action), TextStyle::Heading));
        if (!entry.result) {
            auto* unknown = new Banner("unknownOutcome");
            unknown->showMessage(
                Tone::Warning, "The outcome is unknown",
                "It is still running, or was cut off. A repair or a refund is settled here by "
                "looking up its effect, and is never sent again.");
            column->addWidget(unknown);
        }
        auto* facts = new Facts(m_zone);
        facts->add("Subject", entry.intent.subject, TextStyle::Mono);
        facts->add("Outcome", standingOf(entry));
        facts->add("User", entry.actor.osUser);
        facts->add("Login", entry.actor.databaseLogin);
        facts->add("Begun", entry.at);
        facts->add("Finished", orBlank(entry.finishedAt));
        column->addWidget(facts);
        const auto addText = [column](const QString& title, const QString& text) {
            if (!text.isEmpty()) {
                column->addWidget(makeSection(title, makeParagraph(text)));
            }
        };
        addText("Why", entry.intent.reason);
        addText("Before", QString(entry.intent.before).replace("; ", "\n"));
        addText("After", entry.result ? QString(entry.result->after).replace("; ", "\n") : QString());
    }

    QTimeZone m_zone;
    std::optional<std::pair<AuditId, bool>> m_shown;
};

} // namespace

AuditPage::AuditPage(ShopWatch& watch, Navigator& /*navigator*/) {
    QLineEdit* search = makeSearchField("Reference, reason, user or outcome", "auditSearch");
    search->setFixedWidth(300);
    auto* views = new Tabs({"All", "Refunds", "Re-runs", "Replays", "Outcome unknown"}, "auditView");
    auto* list = new ListPanel(watch.workers(), auditColumns(), "change", 54);
    for (int column = auditColumnsOnScreen; column < std::ssize(auditColumns()); ++column) {
        list->table()->hideColumn(column);
    }
    auto* pane = new AuditPane(watch.zone());

    QVBoxLayout* page = makeColumn(this, 0);
    addPageHeading(page, "Audit", "Who changed what, and why. No entry is ever edited or deleted.");
    QHBoxLayout* filters = addFilterRow(page);
    filters->addWidget(search);
    filters->addWidget(views);
    filters->addStretch();
    QHBoxLayout* place = makeRow();
    place->setContentsMargins(theme::pageMargin, 0, theme::pageMargin, theme::wideGap);
    place->addWidget(makeWorkspaceLabel(watch), 1);
    page->addLayout(place);
    page->addWidget(makeListAndDetail(list, 720, pane, 426), 1);
    setFocusProxy(list->table());

    const auto applyFilter = [=] {
        const std::vector<AuditFilter> filterOfView{
            {}, {.action = "refund"}, {.action = "fulfill"}, {.action = "replay"}, {.unknownOnly = true}};
        AuditFilter filter = filterOfView.at(static_cast<std::size_t>(views->current()));
        filter.search = search->text().trimmed();
        list->setReader(auditReader(filter));
        if (filter.search.isEmpty() && views->current() == 0) {
            list->setEmptyState({theme::icon("note"), "Nothing has been changed yet",
                                 "Every refund, repair, dismissal and note is recorded here."});
        } else {
            list->setEmptyState(
                {theme::icon("search"), "No entry matches", "Widen the filters to see more."});
        }
    };
    onSearch(search, applyFilter);
    connect(views, &Tabs::currentChanged, this, applyFilter);
    connect(list->table(), &RecordTable::rowChosen, pane,
            [pane](const TableRow& row) { pane->showEntry(std::any_cast<const AuditEntry&>(row.record)); });
    connect(list, &ListPanel::cameUpEmpty, pane, &AuditPane::clear);
    pollWhileShown(list, pollInterval);
    applyFilter();
}

} // namespace chargeonce
