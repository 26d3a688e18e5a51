#pragma once

#include <QWidget>

namespace chargeonce {

/// Makes Tab follow the layout. Qt's own order is that of creation, which puts a verdict's buttons, made when
/// it arrives, after everything else in the window.
class TabScope : public QWidget {
protected:
    bool focusNextPrevChild(bool isForward) override;
};

} // namespace chargeonce
