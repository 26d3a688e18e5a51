#include "ui/pages/keys_page.h"

#include "models/items/lists.h"
#include "models/keys/key_reports.h"
#include "ui/charts/key_chart.h"
#include "ui/evidence/trail_pane.h"
#include "ui/lists/list_panel.h"
#include "ui/pages/guarded_keys.h"
#include "ui/pages/page_parts.h"
#include "ui/shell/navigator.h"
#include "ui/theme/icons.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/enum_choice.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/state_view.h"

namespace chargeonce {
namespace {

enum View { Guarded, References };

} // namespace

KeysPage::KeysPage(ShopWatch& watch, Navigator& navigator)
    : m_watch(watch), m_views(new Tabs({"Guarded requests", "Paystack references"}, "keysView")),
      m_guarded(new GuardedKeys(watch)), m_needsGateway(new Banner("needsGateway")),
      m_stack(new QStackedWidget), m_states(new StateView(m_stack)) {
    m_stack->addWidget(m_guarded);
    m_stack->addWidget(makeReferences(navigator));
    QVBoxLayout* page = makeColumn(this, 0);
    addPageHeading(page, "Keys", "A key lets a request run once, however often it is sent.")
        ->addWidget(m_views);
    page->addWidget(m_states, 1);
    m_views->hide();
    m_states->showLoading("Reading the keys");

    connect(m_views, &Tabs::currentChanged, this, [this] {
        m_stack->setCurrentIndex(m_views->current());
        setFocusProxy(m_stack->currentWidget());
    });
    setFocusProxy(m_stack->currentWidget());
    connect(m_states, &StateView::retryRequested, this, &KeysPage::detectTraffic);
    auto* clock = new QTimer(this);
    connect(clock, &QTimer::timeout, this, &KeysPage::detectTraffic);
    clock->start(gatewayPollInterval);
    connect(&navigator, &Navigator::keysRequested, this, [this, &navigator](const KeyFilter& filter) {
        showKeys(filter);
        emit navigator.pageRequested(this);
    });
}

QWidget* KeysPage::makeReferences(Navigator& navigator) {
    QLineEdit* search = makeSearchField("Order id, or the start of a reference or e-mail", "referenceSearch");
    search->setFixedWidth(340);
    QStringList labels = labelsWithAll<KeyState>("All");
    labels.removeOne(labelOf(KeyState::Expired));
    auto* states = new Tabs(labels, "referenceState");
    auto* list = new ListPanel(m_watch.workers(), referenceKeyColumns(), "reference");
    auto* pane = new TrailPane(m_watch, navigator);

    auto* view = new QWidget;
    view->setFocusProxy(list->table());
    QVBoxLayout* column = makeColumn(view, 0);
    addFilterRow(column)->addWidget(m_needsGateway);
    QHBoxLayout* filters = addFilterRow(column);
    filters->addWidget(search);
    filters->addWidget(states);
    filters->addStretch();
    column->addWidget(makeListAndDetail(list, 800, pane, 346), 1);

    const auto applyFilter = [=] {
        list->setReader(referenceKeyReader({valueAt<KeyState>(states->current()), search->text().trimmed()}));
    };
    list->setEmptyState(
        {theme::icon("key"), "No references to show", "Each order with a Paystack reference is listed."});
    onSearch(search, applyFilter);
    connect(states, &Tabs::currentChanged, this, applyFilter);
    connect(list->table(), &RecordTable::rowChosen, pane, [pane](const TableRow& row) {
        const auto& key = std::any_cast<const ReferenceKey&>(row.record);
        pane->showSubject({labelOf(key.state), key.order.id, key.order.reference, key.explanation});
    });
    connect(list, &ListPanel::cameUpEmpty, pane, &TrailPane::clear);
    followMirror(list, m_watch);
    applyFilter();
    return view;
}

void KeysPage::showKeys(const KeyFilter& filter) {
    if (m_hasTraffic) {
        m_views->setCurrent(Guarded);
    }
    m_guarded->showKeys(filter);
}

void KeysPage::showEvent(QShowEvent* /*event*/) {
    detectTraffic();
}

void KeysPage::detectTraffic() {
    if (m_hasTraffic || !isVisible() || m_detection.isRunning()) {
        return;
    }
    m_detection =
        m_watch.workers().run(Lane::Local, this, &hasGuardedTraffic, [this](const Result<bool>& hasTraffic) {
            if (!hasTraffic) {
                m_states->showFailure("Could not read the keys", hasTraffic.error());
                return;
            }
            m_hasTraffic = *hasTraffic;
            m_views->setVisible(m_hasTraffic);
            if (m_hasTraffic) {
                m_views->setCurrent(Guarded);
                m_needsGateway->hide();
            } else {
                m_views->setCurrent(References);
                m_needsGateway->showMessage(Tone::Info,
                                            "Paystack takes each reference once, so each is listed as a key",
                                            needsGatewayText());
            }
            if (!m_states->isShowingContent()) {
                m_states->showContent();
                // The list could not take the focus while it was hidden.
                setFocus();
            }
        });
}

} // namespace chargeonce
