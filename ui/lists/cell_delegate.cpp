#include "ui/lists/cell_delegate.h"

#include "ui/widgets/badge.h"
#include "ui/widgets/labels.h"

#include <QAbstractItemView>
#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace chargeonce {
namespace {

// No column is wide enough for more, and measuring a huge cell would stall the scroll.
constexpr qsizetype longestText = 300;

QFont fontOf(ColumnStyle style) {
    QFont font = theme::font(style == ColumnStyle::Code ? TextStyle::Mono : TextStyle::Body);
    if (style == ColumnStyle::Strong || style == ColumnStyle::Figure) {
        font.setWeight(QFont::Medium);
    }
    return font;
}

void drawLine(QPainter& painter, const QRect& rect, Qt::Alignment alignment, const QString& text,
              Qt::TextElideMode cut = Qt::ElideRight) {
    painter.drawText(rect, static_cast<int>(alignment) | Qt::TextSingleLine,
                     painter.fontMetrics().elidedText(text.left(longestText), cut, rect.width()));
}

void drawBackground(QPainter& painter, const QStyleOptionViewItem& option, const QModelIndex& index) {
    const QRect& rect = option.rect;
    if (option.state & QStyle::State_Selected) {
        painter.fillRect(rect, theme::color(Color::Selection));
        if (index.column() == 0) {
            const bool hasFocus = option.widget && option.widget->hasFocus();
            painter.fillRect(rect.left(), rect.top(), 3, rect.height(),
                             theme::color(hasFocus ? Color::Accent : Color::StrongBorder));
        }
    }
    painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, theme::color(Color::Border));
}

} // namespace

void CellDelegate::paint(QPainter* painter, const QStyleOptionViewItem& option,
                         const QModelIndex& index) const {
    const Cell& cell = m_model.cellAt(index);
    const ColumnStyle style = m_model.columns().at(static_cast<std::size_t>(index.column())).style;
    const Qt::Alignment side = style == ColumnStyle::Figure ? Qt::AlignRight : Qt::AlignLeft;
    QRect inner = option.rect.adjusted(index.column() == 0 ? theme::pageMargin : theme::wideGap, 0,
                                       side == Qt::AlignRight ? -theme::wideGap : 0, -1);

    painter->save();
    drawBackground(*painter, option, index);
    if (const auto* standing = std::get_if<Standing>(&cell.value)) {
        const QSize size = Badge::sizeFor(standing->label.left(longestText)).boundedTo(inner.size());
        Badge::paint(*painter, QStyle::alignedRect(Qt::LeftToRight, side | Qt::AlignVCenter, size, inner),
                     standing->label, standing->tone);
    } else {
        Qt::Alignment level = Qt::AlignVCenter;
        if (!std::holds_alternative<std::monostate>(cell.caption)) {
            inner.setHeight(inner.height() / 2);
            level = Qt::AlignBottom;
            painter->setFont(theme::font(TextStyle::Caption));
            painter->setPen(theme::color(Color::Muted));
            drawLine(*painter, inner.translated(0, inner.height() + 2), side | Qt::AlignTop,
                     shortText(cell.caption));
        }
        const QString text = shortText(cell.value);
        painter->setFont(fontOf(text.isEmpty() ? ColumnStyle::Muted : style));
        painter->setPen(
            theme::color(style == ColumnStyle::Muted || text.isEmpty() ? Color::Muted : Color::Text));
        // Two references for one order often differ only in their last characters.
        drawLine(*painter, inner, side | level, text.isEmpty() ? "—" : text,
                 style == ColumnStyle::Code ? Qt::ElideMiddle : Qt::ElideRight);
    }
    painter->restore();
}

bool CellDelegate::helpEvent(QHelpEvent* event, QAbstractItemView* view,
                             const QStyleOptionViewItem& /*option*/, const QModelIndex& index) {
    if (event->type() != QEvent::ToolTip) {
        return false;
    }
    QToolTip::showText(event->globalPos(), plainToolTip(index.data().toString().left(longestText)), view);
    return true;
}

int CellDelegate::widthForAmounts(int column) const {
    const Money* largest = nullptr;
    for (int row = 0; row < m_model.rowCount(); ++row) {
        const auto* amount = std::get_if<Money>(&m_model.cellAt(m_model.index(row, column)).value);
        if (amount != nullptr && (largest == nullptr || std::abs(amount->minor) > std::abs(largest->minor))) {
            largest = amount;
        }
    }
    if (largest == nullptr) {
        return 0;
    }
    // The spare gap is for a smaller amount with wider digits or a sign.
    return QFontMetrics(fontOf(ColumnStyle::Figure)).horizontalAdvance(shortText(*largest)) +
           2 * theme::wideGap + theme::gap;
}

QString CellDelegate::shortText(const CellValue& value) const {
    const auto* moment = std::get_if<Moment>(&value);
    if (!moment) {
        return textOf(value, m_model.zone());
    }
    const QDateTime time = toDateTime(*moment, m_model.zone());
    const bool isRecent = std::chrono::abs(currentTime() - *moment) < std::chrono::days(300);
    return time.toString(isRecent ? "d MMM, HH:mm" : "d MMM yyyy");
}

} // namespace chargeonce
