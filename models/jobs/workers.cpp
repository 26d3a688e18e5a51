#include "models/jobs/workers.h"

namespace chargeonce {

Workers::~Workers() {
    for (JobPool* pool : {&m_local, &m_network, &m_change}) {
        pool->requestStop();
    }
}

Session& Workers::sessionOfThisThread() const {
    // A pool's threads serve one `Workers` and end with it, so this is never another shop's session.
    thread_local Session session(m_setup);
    return session;
}

JobPool& Workers::poolOf(Lane lane) {
    if (lane == Lane::Local) {
        return m_local;
    }
    return lane == Lane::Network ? m_network : m_change;
}

} // namespace chargeonce
