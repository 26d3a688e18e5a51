#include "models/keys/open_key_store.h"

#include "models/keys/workspace_key_store.h"
#include "models/session/session.h"

namespace chargeonce {

std::unique_ptr<KeyStore> openKeyStore(Session& session) {
    if (!session.profile().keys.store.isEmpty()) {
        throw Failure(FailureKind::Invalid, "This release reads keys from the workspace only. Remove "
                                            "keys.store from the profile to see those.");
    }
    return std::make_unique<WorkspaceKeyStore>(session.workspace());
}

} // namespace chargeonce
