#pragma once

#include "models/keys/key_store.h"
#include "models/workspace/workspace.h"

namespace chargeonce {

class WorkspaceKeyStore : public KeyStore {
public:
    explicit WorkspaceKeyStore(Workspace workspace) : m_workspace(workspace) {}

    std::optional<KeyRecord> find(const KeyId& id) override;
    bool claim(const KeyRecord& record, const std::optional<KeyRecord>& replaced) override;
    bool finish(const KeyRecord& record) override;
    bool release(const KeyRecord& seen) override;
    std::int64_t purge(Moment expiredBy, int limit) override;
    Page<KeyRecord> list(const KeyFilter& filter, const PageRequest& request, Moment now) override;
    std::map<KeyState, std::int64_t> count(Moment now) override;

private:
    std::int64_t execute(const QString& statement, const Values& values);

    Workspace m_workspace;
};

} // namespace chargeonce
