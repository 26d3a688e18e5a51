#pragma once

#include "models/paystack/webhook_signature.h"
#include "models/webhooks/inbox_record.h"
#include "models/workspace/workspace.h"

#include <map>

namespace chargeonce {

constexpr Duration bodyLife = 90 * 24h;

struct StoredBody {
    SignedBody webhook;
    /// False if its authorization codes are still masked, since none of our secrets decrypts them.
    bool isExact = true;
};

/// What each webhook came as. A body is stored masked, so that it can be shown and fulfilled without a
/// secret. Its codes are stored beside it, encrypted under each of the secrets that Paystack signs with.
class BodyStore {
public:
    BodyStore(Workspace workspace, const Credentials& credentials);

    void save(const std::map<EventId, const SignedBody*>& webhooks, Moment now);
    /// Leaves out those that have been purged.
    std::map<EventId, StoredBody> load(const std::vector<EventId>& ids);

    enum class Bodies { All, NotWaiting };
    /// Each of these two works on one small batch, and gives how many bodies it changed.
    std::int64_t encryptClearCodes(Bodies which = Bodies::All);
    std::int64_t purge(Moment now = currentTime());
    /// SQLite keeps the old pages of bodies that were encrypted until a checkpoint. False if another
    /// connection was in the way, and it must be tried again.
    bool eraseClearPages();

private:
    QByteArray encryptedCodesOf(const QByteArray& body) const;
    std::optional<QByteArray> restored(const QByteArray& body, const QByteArray& encryptedCodes) const;

    Workspace m_workspace;
    std::vector<Secret> m_secrets;
};

/// One batch of purging and encrypting, which includes the files that were merged into `workspace`. True if
/// there may be more to do.
bool tidyBodies(const Workspace& workspace, const Credentials& credentials, Cancellation& cancellation);

} // namespace chargeonce
