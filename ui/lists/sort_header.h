#pragma once

#include <QHeaderView>

namespace chargeonce {

/// Column titles with an arrow beside the one that the list is sorted by. The style's own arrow sits at the
/// column's edge, where it covers a right-aligned title.
class SortHeader : public QHeaderView {
public:
    SortHeader() : QHeaderView(Qt::Horizontal) {}

protected:
    void paintSection(QPainter* painter, const QRect& rect, int section) const override;
};

} // namespace chargeonce
