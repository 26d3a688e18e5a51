#include "models/keys/key_guard.h"

#include "models/keys/key_passage.h"

namespace chargeonce {
namespace {

Result<ServerResponse> run(const Upstream& upstream, const ServerRequest& request) {
    try {
        return attempt([&] { return upstream(request); });
    } catch (const std::exception& error) {
        return tl::unexpected(Failure(FailureKind::OutcomeUnknown, error.what()));
    }
}

} // namespace

KeyGuard::KeyGuard(KeyStore& store, KeyTally& tally, Clock clock, const Cancellation& cancellation)
    : m_store(store), m_tally(tally), m_clock(std::move(clock)), m_cancellation(cancellation) {}

GuardedResponse KeyGuard::handle(const ServerRequest& request, const KeyPolicy& policy,
                                 const Upstream& upstream) {
    using Step = KeyPassage::Step;
    KeyPassage passage(request, policy, m_tally, m_clock);
    while (passage.step() != Step::Answer) {
        try {
            if (passage.step() == Step::Run) {
                passage.ran(run(upstream, request));
            } else if (passage.step() == Step::Pause) {
                m_cancellation.sleep(passage.pause());
                passage.paused();
            } else {
                passage.askStore(m_store);
            }
        } catch (const Failure& failure) {
            passage.storeFailed(failure);
        }
    }
    return passage.takeAnswer();
}

} // namespace chargeonce
