#include "app/gateway/chores.h"

#include "models/keys/key_upkeep.h"

namespace chargeonce {
namespace {

constexpr Duration interval = 400ms;

} // namespace

Chores::Chores(const Setup& setup, KeyDesk& keys, KeyTally& tally, GatewayLog log,
               const std::stop_token& abort)
    : m_keys(keys), m_log(std::move(log)) {
    const Result<void> probed = probeKeys();
    if (!probed && probed.error().kind() == FailureKind::Invalid) {
        throw Failure(probed.error());
    }
    report("The key store", probed);
    m_thread = std::jthread([this, setup, abort, &tally](const std::stop_token& stop) {
        run(*makeRequestSession(setup, abort), tally, stop);
    });
}

void Chores::run(Session& session, KeyTally& tally, const std::stop_token& stop) {
    KeyUpkeep upkeep(session, tally);
    Cancellation pause;
    pause.follow(stop);
    const auto tick = [&] { report("Counting and purging", attempt([&] { upkeep.tick(); })); };
    while (attempt([&] { pause.sleep(interval); })) {
        tick();
        report("The key store", probeKeys());
    }
    tick();
}

Result<void> Chores::probeKeys() {
    Result<void> probed = attempt([this] {
        const QString warning = m_keys.probe();
        if (std::exchange(m_lossWarning, warning) != warning && !warning.isEmpty()) {
            m_log(warning);
        }
    });
    m_areKeysUp = probed.has_value();
    return probed;
}

void Chores::report(const QString& subject, const Result<void>& result) {
    const QString trouble = result ? QString() : result.error().message();
    if (std::exchange(m_troubles[subject], trouble) != trouble) {
        m_log(result ? subject + " works again." : fill("%1 is failing. %2", subject, trouble));
    }
}

} // namespace chargeonce
