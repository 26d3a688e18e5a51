#include "models/session/monitor.h"

#include "models/session/session.h"
#include "models/session/watch.h"

#include <thread>

namespace chargeonce {

class Monitor::Threads {
public:
    Noticeboard board;
    std::jthread shop;
    std::jthread paystack;
};

Monitor::Monitor(const Setup& setup, QObject* parent)
    : QObject(parent), m_threads(std::make_unique<Threads>()) {
    Noticeboard& board = m_threads->board;
    board.onHealth = [this](const Health& health) {
        QMetaObject::invokeMethod(
            this,
            [this, health] {
                m_health = health;
                emit healthChanged();
            },
            Qt::QueuedConnection);
    };
    board.onAlerts = [this] {
        QMetaObject::invokeMethod(this, &Monitor::alertsChanged, Qt::QueuedConnection);
    };
    board.onRecords = [this] {
        QMetaObject::invokeMethod(this, &Monitor::recordsChanged, Qt::QueuedConnection);
    };
    m_threads->shop =
        std::jthread([setup, &board](const std::stop_token& stop) { watchShop(setup, board, stop); });
    m_threads->paystack =
        std::jthread([setup, &board](const std::stop_token& stop) { watchPaystack(setup, board, stop); });
}

Monitor::~Monitor() {
    m_threads->shop.request_stop();
    m_threads->paystack.request_stop();
}

void Monitor::refresh() {
    Noticeboard& board = m_threads->board;
    board.isRefreshWanted = true;
    board.shopAlarm.ring();
    board.paystackAlarm.ring();
}

} // namespace chargeonce
