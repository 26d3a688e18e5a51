#include "ui/shell/alert_notifier.h"

#include "models/items/table_row.h"

#include <QtDBus/QDBusConnection>
#include <QtDBus/QDBusMessage>
#include <QtDBus/QDBusPendingCallWatcher>
#include <QtDBus/QDBusPendingReply>

namespace chargeonce {
namespace {

constexpr auto service = "org.freedesktop.Notifications";
constexpr auto servicePath = "/org/freedesktop/Notifications";
constexpr auto lookInterval = 2s;
/// A flood is over once this passes without news.
constexpr auto quietAfterFlood = 1min;
constexpr int desktopsOwnTimeout = -1;

/// A service may read a body as markup, but never a summary. So whatever came from a shop goes here.
QString summaryOf(const AlertNews& news, const QString& shopName) {
    const QString what = news.total() == 1 && news.worst ? news.worst->advice.verdict
                                                         : counted(news.total(), "new serious alert");
    return shopName.isEmpty() ? what : fill("%1: %2", shopName, what);
}

QString bodyOf(const AlertNews& news) {
    QStringList lines;
    for (const auto& [kind, count] : news.counts) {
        lines.append(news.total() == 1 ? labelOf(kind) : fill("%1: %2", labelOf(kind), groupedText(count)));
    }
    return lines.join('\n');
}

} // namespace

AlertNotifier::AlertNotifier(ShopWatch& watch, QObject* parent) : QObject(parent), m_watch(watch) {
    QDBusConnection::sessionBus().connect({}, servicePath, service, "ActionInvoked", this,
                                          SLOT(onActionInvoked(uint, QString)));
    connect(&watch, &ShopWatch::alertsChanged, this, [this] { m_isLookDue = true; });
    connect(&m_clock, &QTimer::timeout, this, &AlertNotifier::look);
    m_clock.start(lookInterval);
}

void AlertNotifier::look() {
    const Health& health = m_watch.health();
    const bool hasCaughtUp = isListening() || health.rules.readAt || health.paystack.failure;
    if (!m_isLookDue || !hasCaughtUp || m_read.isRunning() || m_isSending) {
        return;
    }
    m_isLookDue = false;
    m_read = m_watch.workers().run(
        Lane::Local, this,
        [known = m_known.value_or(std::set<Raising>())](Session& session) {
            return readAlertNews(session, known);
        },
        [this](Result<NewsRead> read) {
            if (!read) {
                // The pages say what is wrong with the workspace.
                m_isLookDue = true;
            } else if (std::exchange(m_known, std::move(read->known)) && read->news.total() > 0) {
                if (m_floodEnd.hasExpired()) {
                    m_flood = {};
                    m_noticeId = 0;
                }
                m_floodEnd.setRemainingTime(quietAfterFlood);
                m_flood.add(read->news);
                announce();
            }
        });
}

void AlertNotifier::announce() {
    QDBusMessage call = QDBusMessage::createMethodCall(service, servicePath, service, "Notify");
    call << QString("ChargeOnce") << m_noticeId << QString("chargeonce")
         << summaryOf(m_flood, m_watch.profile().name) << bodyOf(m_flood)
         << QStringList{"default", "Show alerts"} << QVariantMap{{"desktop-entry", "chargeonce"}}
         << desktopsOwnTimeout;
    m_isSending = true;
    auto* reply = new QDBusPendingCallWatcher(QDBusConnection::sessionBus().asyncCall(call), this);
    connect(reply, &QDBusPendingCallWatcher::finished, this, [this, reply] {
        const QDBusPendingReply<uint> id = *reply;
        m_noticeId = id.isValid() ? id.value() : 0;
        m_isSending = false;
        reply->deleteLater();
    });
}

void AlertNotifier::onActionInvoked(uint id, const QString& /*action*/) {
    if (id == m_noticeId) {
        m_floodEnd = {};
        emit opened();
    }
}

} // namespace chargeonce
