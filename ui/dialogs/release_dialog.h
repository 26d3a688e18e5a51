#pragma once

#include "models/keys/key_release.h"
#include "ui/dialogs/change_dialog.h"

namespace chargeonce {

/// Reads a key afresh, previews its release, and releases the very claim that was previewed.
class ReleaseDialog : public ChangeDialog {
public:
    ReleaseDialog(ShopWatch& watch, KeyId id, QWidget* parent);

private:
    void confirm(const QString& reason) override;
    void showPreview(const Result<ReleaseReport>& preview);
    void showResult(const Result<ReleaseReport>& result);
    void showKey(const ReleaseReport& report);

    KeyId m_id;
    std::optional<ClaimToken> m_previewed;
};

} // namespace chargeonce
