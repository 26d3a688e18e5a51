#pragma once

#include "models/findings/alert_store.h"
#include "models/paystack/paystack_client.h"
#include "models/profile/credentials.h"
#include "models/shop/mirror.h"
#include "models/shop/shop.h"
#include "models/workspace/audit_log.h"
#include "models/workspace/charge_store.h"

namespace chargeonce {

/// What every thread that works on one shop shares. Copies share the pacer.
struct Setup {
    Profile profile;
    Credentials credentials;
    std::shared_ptr<Pacer> pacer = std::make_shared<Pacer>(profile.paystack.mode);
};

/// One thread's connections to a shop, its workspace and Paystack. Each opens on first use and blocks, so
/// a session is never used on the GUI thread.
class Session {
public:
    explicit Session(Setup setup, Priority priority = Priority::Person);
    Q_DISABLE_COPY_MOVE(Session)

    const Setup& setup() const { return m_setup; }
    const Profile& profile() const { return m_setup.profile; }
    const Matcher& matcher() const { return m_matcher; }
    Cancellation& cancellation() { return m_cancellation; }

    Connection& shopConnection() { return *m_shopConnection; }
    Shop& shop();
    Mirror& mirror();
    PaystackClient& paystack();
    /// For bulk copying, whoever asked for it.
    PaystackClient& backgroundPaystack();

    /// In place of the usual, patient limits. Call it before the workspace is first used.
    void limitWorkspaceWaits(Duration lockTimeout, Duration silenceLimit);
    Workspace workspace();
    ChargeStore charges() { return {workspace(), m_matcher}; }
    AlertStore alerts() { return AlertStore(workspace()); }
    AuditLog audit() { return AuditLog(workspace()); }
    Actor actor();

private:
    PaystackClient& client(Priority priority);

    Setup m_setup;
    Priority m_priority;
    Matcher m_matcher;
    Cancellation m_cancellation;
    Duration m_workspaceLockTimeout;
    Duration m_workspaceSilenceLimit = ConnectionOptions().silenceLimit;
    std::unique_ptr<Connection> m_shopConnection;
    std::unique_ptr<Connection> m_workspaceConnection;
    std::optional<Shop> m_shop;
    std::optional<Mirror> m_mirror;
    std::map<Priority, PaystackClient> m_clients;
};

} // namespace chargeonce
