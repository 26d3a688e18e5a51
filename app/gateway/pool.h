#pragma once

#include "models/core/failure.h"
#include "models/core/moment.h"

#include <QScopeGuard>

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>

namespace chargeonce {

/// Lends things that hold a connection to one thread at a time. Each is made when it is first needed.
template <class Item>
class Pool {
public:
    Pool(int size, Duration waitLimit, std::function<std::unique_ptr<Item>()> make)
        : m_free(size), m_waitLimit(waitLimit), m_make(std::move(make)) {}

    /// Throws a `Busy` failure if none comes free within the wait limit.
    template <class Work>
    auto use(Work&& work) {
        std::unique_ptr<Item> item = take();
        const auto whenDone = qScopeGuard([&] { giveBack(std::move(item)); });
        if (!item) {
            item = m_make();
        }
        return std::forward<Work>(work)(*item);
    }

private:
    std::unique_ptr<Item> take() {
        std::unique_lock lock(m_mutex);
        if (!m_returned.wait_for(lock, m_waitLimit, [this] { return !m_free.empty(); })) {
            throw Failure(FailureKind::Busy, "Every connection is in use.");
        }
        std::unique_ptr<Item> item = std::move(m_free.back());
        m_free.pop_back();
        return item;
    }

    void giveBack(std::unique_ptr<Item> item) {
        const std::scoped_lock lock(m_mutex);
        m_free.push_back(std::move(item));
        m_returned.notify_one();
    }

    std::mutex m_mutex;
    std::condition_variable m_returned;
    std::vector<std::unique_ptr<Item>> m_free; ///< Null for one that is not made yet.
    Duration m_waitLimit;
    std::function<std::unique_ptr<Item>()> m_make;
};

} // namespace chargeonce
