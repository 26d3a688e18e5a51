#pragma once

#include "models/jobs/shop_watch.h"
#include "models/keys/key_record.h"
#include "ui/widgets/detail_pane.h"

namespace chargeonce {

/// One key, with the response stored under it.
class KeyPane : public DetailPane {
    Q_OBJECT

public:
    explicit KeyPane(ShopWatch& watch);

    void showKey(const KeyRecord& key);
    void clear();

signals:
    /// The key on show may be gone.
    void releaseEnded();

private:
    ShopWatch& m_watch;
    /// With its state and whether it can be released, which time alone can change.
    std::optional<std::tuple<KeyRecord, KeyState, bool>> m_shown;
};

} // namespace chargeonce
