#pragma once

#include "models/net/http_message.h"

#include <memory>

namespace chargeonce {

inline ServerResponse overloadResponse() {
    ServerResponse response = problemResponse(503, "Too many requests at once",
                                              "The request was not run. Send it again in a moment.");
    response.headers.emplace_back("Retry-After", "2");
    return response;
}

/// Bounds how many requests of one kind are under way, so that no kind can take the others' share.
/// It belongs to the loop.
class Lane {
public:
    explicit Lane(int width) : m_free(width) {}

    /// False if the lane is full. Each that entered must leave.
    [[nodiscard]] bool enter() {
        const bool hasRoom = m_free > 0;
        m_free -= hasRoom ? 1 : 0;
        return hasRoom;
    }
    void leave() { ++m_free; }

private:
    int m_free;
};

} // namespace chargeonce
