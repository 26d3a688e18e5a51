#include "ui/evidence/facts.h"

#include "models/items/standings.h"
#include "ui/theme/icons.h"
#include "ui/widgets/badge.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QApplication>
#include <QClipboard>
#include <QGridLayout>
#include <QPlainTextEdit>

namespace chargeonce {
namespace {

constexpr qsizetype longestWordThatFits = 22;

/// Keeps a long reference or address to one line, with the whole of it a hover or a click away.
QLabel* makeLongWord(const QString& text, TextStyle style) {
    QLabel* label = makeElidedLabel(text, style);
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    label->setToolTip(plainToolTip(text));
    label->setContextMenuPolicy(Qt::ActionsContextMenu);
    label->addAction("Copy", [text] { QApplication::clipboard()->setText(text); });
    return label;
}

} // namespace

Facts::Facts(const QTimeZone& zone) : m_zone(zone), m_grid(new QGridLayout(this)) {
    m_grid->setContentsMargins({});
    m_grid->setHorizontalSpacing(theme::wideGap);
    m_grid->setVerticalSpacing(theme::gap);
    m_grid->setColumnMinimumWidth(0, 84);
    m_grid->setColumnStretch(1, 1);
}

void Facts::add(const QString& label, const CellValue& value, TextStyle style) {
    if (!textOf(value, m_zone).isEmpty()) {
        const int row = m_grid->count() / 2;
        const bool isBadge = std::holds_alternative<Standing>(value);
        m_grid->addWidget(makeLabel(label, TextStyle::Muted), row, 0,
                          isBadge ? Qt::AlignVCenter : Qt::AlignTop);
        m_grid->addWidget(makeValue(value, m_zone, style), row, 1);
    }
}

QWidget* makeValue(const CellValue& value, const QTimeZone& zone, TextStyle style) {
    if (const auto* standing = std::get_if<Standing>(&value)) {
        auto* holder = new QWidget;
        makeRow(holder)->addWidget(new Badge(standing->label, standing->tone), 0, Qt::AlignLeft);
        return holder;
    }
    const QString text = textOf(value, zone);
    if (text.size() > longestWordThatFits && !text.contains(u' ')) {
        return makeLongWord(text, style);
    }
    return text.isEmpty() ? makeLabel("—", TextStyle::Muted) : makeParagraph(text, style);
}

QWidget* makeSection(const QString& title, QWidget* content) {
    auto* section = new QWidget;
    QVBoxLayout* column = makeColumn(section);
    column->setContentsMargins(0, theme::tightGap, 0, 0);
    column->addWidget(makeElidedLabel(title, TextStyle::Strong));
    column->addWidget(content);
    return section;
}

QWidget* makeNotes(const QStringList& sentences, Tone tone) {
    auto* notes = new QWidget;
    QVBoxLayout* column = makeColumn(notes);
    for (const QString& sentence : sentences) {
        QHBoxLayout* row = makeRow();
        row->addWidget(new Glyph(theme::icon(tone)), 0, Qt::AlignTop);
        row->addWidget(makeParagraph(sentence), 1);
        column->addLayout(row);
    }
    return notes;
}

QString orderSummary(const Order& order) {
    const QString total = order.total ? " · " + toText(*order.total) : QString();
    return fill("%1 · %2%3", order.id, labelOf(order.state), total);
}

Facts* makeOrderFacts(const Order& order, const QTimeZone& zone) {
    auto* facts = new Facts(zone);
    facts->add("Status", standingOf(order.state));
    if (order.status.compare(labelOf(order.state), Qt::CaseInsensitive) != 0) {
        facts->add("Stored as", order.status, TextStyle::Mono);
    }
    facts->add("Total", orBlank(order.total));
    facts->add("Customer", order.email.text());
    facts->add("Reference", order.reference.text(), TextStyle::Mono);
    facts->add("Created", orBlank(order.createdAt));
    facts->add("Paid", orBlank(order.paidAt));
    return facts;
}

QWidget* makeCodeView(const QString& text, const QString& accessibleName, const QString& name) {
    constexpr qsizetype longest = 100'000;
    auto* view = new QPlainTextEdit;
    view->setObjectName(name);
    view->setAccessibleName(accessibleName);
    view->setReadOnly(true);
    view->setTabChangesFocus(true);
    view->setFont(theme::font(TextStyle::Mono));
    view->setWordWrapMode(QTextOption::WrapAnywhere);
    view->setPlainText(text.size() > longest ? text.left(longest) + "\n… the rest is not shown" : text);
    const int lines = std::clamp(view->blockCount() + 1, 3, 24);
    view->setFixedHeight(lines * view->fontMetrics().lineSpacing() + theme::pageMargin);
    return view;
}

} // namespace chargeonce
