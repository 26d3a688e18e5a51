#pragma once

#include "models/net/http_message.h"

#include <QScopeGuard>

#include <atomic>
#include <optional>

namespace chargeonce {

inline ServerResponse overloadResponse() {
    ServerResponse response = problemResponse(503, "Too many requests at once",
                                              "The request was not run. Send it again in a moment.");
    response.headers.emplace_back("Retry-After", "2");
    return response;
}

/// Bounds how many requests of one kind are under way, so that no kind can take the others' share.
class Lane {
public:
    explicit Lane(int width) : m_width(width) {}

    /// Answers 503 at once if the lane is full.
    template <class Work>
    std::optional<ServerResponse> run(Work&& work) {
        const auto whenDone = qScopeGuard([this] { --m_running; });
        if (++m_running > m_width) {
            return overloadResponse();
        }
        return std::forward<Work>(work)();
    }

private:
    int m_width;
    std::atomic<int> m_running = 0;
};

} // namespace chargeonce
