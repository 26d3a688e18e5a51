#pragma once

#include "models/keys/key_record.h"
#include "ui/widgets/detail_pane.h"

namespace chargeonce {

/// One key, with the response stored under it.
class KeyPane : public DetailPane {
public:
    explicit KeyPane(const QTimeZone& zone);

    void showKey(const KeyRecord& key);
    void clear();

private:
    QTimeZone m_zone;
    std::optional<std::pair<KeyRecord, KeyState>> m_shown;
};

} // namespace chargeonce
