#include "ui/lists/sort_header.h"

#include "ui/theme/icons.h"

#include <QPainter>

namespace chargeonce {

void SortHeader::paintSection(QPainter* painter, const QRect& rect, int section) const {
    painter->save();
    QHeaderView::paintSection(painter, rect, section);
    painter->restore();
    if (!sectionsClickable() || section != sortIndicatorSection()) {
        return;
    }
    constexpr int size = 12;
    const QString title = model()->headerData(section, Qt::Horizontal).toString();
    const int pastTitle = (section == 0 ? theme::pageMargin : theme::wideGap) +
                          QFontMetrics(theme::font(TextStyle::Caption)).horizontalAdvance(title) +
                          theme::tightGap;
    const bool isRightAligned =
        (model()->headerData(section, Qt::Horizontal, Qt::TextAlignmentRole).toInt() & Qt::AlignRight) != 0;
    const int left = isRightAligned ? rect.right() - pastTitle - size : rect.left() + pastTitle;
    theme::icon(sortIndicatorOrder() == Qt::AscendingOrder ? "arrow_up" : "arrow_down", Color::Accent)
        .paint(painter, left, rect.top() + (rect.height() - size) / 2, size, size);
}

} // namespace chargeonce
