#include "models/session/session.h"

#include "models/core/platform.h"
#include "models/profile/default_workspace.h"
#include "models/workspace/adoption.h"
#include "models/workspace/move_history.h"
#include "models/workspace/orders_schema.h"

namespace chargeonce {
namespace {

/// Our own writers queue behind each other for as long as one batch of a sync or a scan takes.
constexpr Duration workspaceLockTimeout = 60s;

} // namespace

Session::Session(Setup setup, Priority priority)
    : m_setup(std::move(setup)), m_priority(priority), m_matcher(profile().matching),
      m_workspaceLockTimeout(workspaceLockTimeout),
      m_shopConnection(makeConnection(profile().shopUrl,
                                      {.password = m_setup.credentials.databasePassword,
                                       .access = profile().writable ? Access::ReadWrite : Access::ReadOnly,
                                       .cancellation = &m_cancellation})) {}

Shop& Session::shop() {
    return m_shop ? *m_shop : m_shop.emplace(*m_shopConnection, profile());
}

Mirror& Session::mirror() {
    return m_mirror ? *m_mirror : m_mirror.emplace(profile(), m_cancellation);
}

PaystackClient& Session::client(Priority priority) {
    return m_clients
        .try_emplace(priority, profile().paystack, m_setup.credentials.paystackKey, m_setup.pacer, priority,
                     m_cancellation)
        .first->second;
}

PaystackClient& Session::paystack() {
    return client(m_priority);
}

PaystackClient& Session::backgroundPaystack() {
    return client(Priority::Background);
}

void Session::limitWorkspaceWaits(Duration lockTimeout, Duration silenceLimit) {
    m_workspaceLockTimeout = lockTimeout;
    m_workspaceSilenceLimit = silenceLimit;
}

Workspace Session::workspace() {
    if (!m_workspaceConnection) {
        ConnectionOptions options{.access = Access::Own,
                                  .cancellation = &m_cancellation,
                                  .lockTimeout = m_workspaceLockTimeout,
                                  .silenceLimit = m_workspaceSilenceLimit};
        if (usesDefaultWorkspace(profile())) {
            learnOrdersSchema(profile(), m_setup.credentials, m_cancellation);
            linkEarlierWorkspace(profile(), options);
        }
        const DatabaseUrl url = profile().workspaceLocation();
        if (url.host == profile().shopUrl.host && url.user == profile().shopUrl.user) {
            options.password = m_setup.credentials.databasePassword;
        }
        options.access = url == profile().shopUrl ? Access::ReadWrite : Access::Own;
        auto connection = makeConnection(url, options);
        const Workspace opened(*connection);
        if (profile().isInstalled && !opened.exists()) {
            throw Failure(FailureKind::Invalid,
                          "The profile says that the workspace is in the shop's database, but "
                          "it is not there. Run chargeonce-cli install.");
        }
        opened.prepare(profile().paystack.mode);
        ChargeStore store(opened, m_matcher);
        store.followMatcher();
        mergeLateWrites(store, options);
        if (usesDefaultWorkspace(profile())) {
            mergeEarlierWorkspaces(profile(), store, options);
        }
        m_workspaceConnection = std::move(connection);
    }
    return Workspace(*m_workspaceConnection);
}

Actor Session::actor() {
    const DatabaseUrl& shop = profile().shopUrl;
    if (shop.dialect == Dialect::Sqlite) {
        return {osUserName(), osUserName()};
    }
    return {osUserName(), shop.user.isEmpty() ? readServerState(*m_shopConnection).login : shop.user};
}

} // namespace chargeonce
