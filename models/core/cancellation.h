#pragma once

#include "models/core/moment.h"

#include <stop_token>

namespace chargeonce {

/// Lets another thread interrupt the waits of one thread's connections and clients.
/// Only the owning thread calls these; others stop it through the token's source.
class Cancellation {
public:
    void follow(std::stop_token token) { m_token = std::move(token); }
    const std::stop_token& token() const { return m_token; }

    bool isRequested() const { return m_token.stop_requested(); }
    /// Both throw a `Cancelled` failure once a stop is requested.
    void check() const;
    void sleep(Duration duration) const;

    /// For work that nobody can interrupt.
    static const Cancellation& never();

private:
    std::stop_token m_token;
};

/// Holds cancellation off while a change and its audit row are being written.
class Uninterrupted {
public:
    explicit Uninterrupted(Cancellation& cancellation)
        : m_cancellation(cancellation), m_token(cancellation.token()) {
        cancellation.follow({});
    }
    ~Uninterrupted() { m_cancellation.follow(m_token); }
    Q_DISABLE_COPY_MOVE(Uninterrupted)

private:
    Cancellation& m_cancellation;
    std::stop_token m_token;
};

} // namespace chargeonce
