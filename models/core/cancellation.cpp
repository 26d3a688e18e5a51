#include "models/core/cancellation.h"

#include "models/core/failure.h"

#include <condition_variable>

namespace chargeonce {

void Cancellation::check() const {
    if (isRequested()) {
        throw Failure(FailureKind::Cancelled, "Cancelled.");
    }
}

void Cancellation::sleep(Duration duration) const {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, m_token, duration, [] { return false; });
    check();
}

const Cancellation& Cancellation::never() {
    static const Cancellation instance;
    return instance;
}

} // namespace chargeonce
