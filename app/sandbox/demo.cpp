#include "app/sandbox/demo.h"

#include "app/gateway/gateway.h"
#include "app/sandbox/demo_history.h"
#include "app/sandbox/live_customers.h"
#include "app/sandbox/shop_api.h"
#include "app/sandbox/shop_server.h"
#include "app/sandbox/webhook_log.h"
#include "models/profile/profile_file.h"
#include "models/webhooks/payment_endpoints.h"

#include <QTemporaryDir>

#include <condition_variable>
#include <thread>

namespace chargeonce {
namespace {

constexpr Duration tickLength = 250ms;
constexpr Duration meanSaleGap = 30s;
constexpr Duration meanCartGap = 8s;
/// The rules give a payment 15 minutes to be fulfilled, and nobody should have to wait for that.
constexpr Duration pastTheGrace = 16min + shortStoryLength;
constexpr int stormBrowsers = 5;
constexpr int stormTicks = 40;
constexpr int openingSales = 6;
/// A real shop would allow hours.
constexpr Duration deliveryPatience = 10s;

QString usablePath(const QTemporaryDir& folder) {
    if (!folder.isValid()) {
        throw Failure(FailureKind::Invalid,
                      fill("The demo could not make a temporary folder: %1. Set TMPDIR to a writable one.",
                           folder.errorString()));
    }
    return folder.path();
}

Setup writeSetup(const DatabaseUrl& shopUrl, const QString& folder, const SimulatedPaystack& paystack,
                 const ShopServer& shop) {
    Profile profile{.path = folder + "/demo.toml",
                    .name = "Demo shop (simulated)",
                    .shopUrl = shopUrl,
                    .writable = true,
                    .isInstalled = true,
                    .paystack = paystack.settings()};
    profile.orders.amountUnit = AmountUnit::Minor;
    profile.webhooks.endpoint = shop.url(webhookPath);
    profile.gateway.listen = "127.0.0.1:0";
    profile.gateway.upstream = shop.url();
    profile.gateway.routes = {{.path = shop_api::cartPath, .ttl = shop_api::cartKeyLife}};
    profile.delivery = {.url = shop.url(shop_api::deliveryPath), .giveUpAfter = deliveryPatience};

    saveProfile(profile);
    return {.profile = loadProfile(profile.path), .credentials = {.paystackKey = paystack.key()}};
}

/// The console's index of a shop lives in the user's cache, where each demo would leave one behind.
void removeMirror(const Profile& profile) {
    const QString file = Mirror(profile, Cancellation::never()).connection().url().database;
    for (const char* suffix : {"", "-wal", "-shm"}) {
        QFile::remove(file + suffix);
    }
}

} // namespace

class Demo::World {
public:
    World() {
        Workspace(m_shop.connection()).prepare(m_setup.profile.paystack.mode);
        m_paystack.webhooks().setUrl(m_setup.profile.webhooks.endpoint);
        m_paystack.setIgnoresRefundReferences(true);
        Transaction history(m_shop.connection());
        playPastSales(m_customers, m_startedAt);
        playPastPayouts(m_paystack, m_startedAt);
        playPastBrowsing(m_storefront, m_startedAt);
        m_storefront.endHistory(m_startedAt);
        history.commit();
        m_gateway.emplace(m_setup);
        m_setup.profile.gateway.listen = m_gateway->url().authority(); // The console offers it to checks.
        m_guarded.emplace(m_gateway->url(), m_paystack, m_customers);
        for (int sale = 0; sale < openingSales; ++sale) {
            m_guarded->buy(normalEmail(fill("guarded%1@example.com", sale + 1)));
        }
        m_thread = std::jthread([this](const std::stop_token& stop) { trade(stop); });
    }

    const Setup& setup() const { return m_setup; }
    QUrl gatewayUrl() const { return m_gateway->url(); }
    void setProtected(bool isProtected) { m_isProtected = isProtected; }

    Incident request(Trouble trouble) {
        const std::scoped_lock lock(m_mutex);
        m_wake.notify_one();
        return m_requested.emplace_back(trouble, normalEmail(fill("trouble%1@example.com", ++m_troubleCount)),
                                        m_isProtected);
    }

private:
    void trade(const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            std::unique_lock lock(m_mutex);
            m_wake.wait_for(lock, stop, tickLength, [this] { return !m_requested.empty(); });
            const std::vector<Incident> incidents = std::exchange(m_requested, {});
            lock.unlock();
            for (const Incident& incident : incidents) {
                survive([&] { cause(incident); });
            }
            survive([&] { tick(currentTime()); });
            // A real refund takes days.
            m_paystack.advanceRefunds("processing", currentTime() - 5s);
            m_paystack.advanceRefunds("processed", currentTime() - 15s);
        }
    }

    /// A locked database costs the shop one customer, as it would a real one.
    static void survive(const std::function<void()>& step) {
        if (const auto result = attempt(step); !result) {
            qWarning("The demo shop skipped a step: %s", result.error().what());
        }
    }

    LiveCustomers& browsers(bool isProtected) { return isProtected ? *m_guarded : m_direct; }

    void tick(Moment now) {
        const bool isProtected = m_isProtected;
        if (now >= m_nextSale) {
            m_nextSale = now + m_dice.between(0s, 2 * meanSaleGap);
            if (isProtected) {
                m_guarded->buy(m_customers.anyone());
            } else {
                m_customers.play(m_customers.ordinaryVisit(now - shortStoryLength));
            }
        }
        if (now >= m_nextCart) {
            m_nextCart = now + m_dice.between(0s, 2 * meanCartGap);
            browsers(isProtected).addToCart(m_storefront.usualGlitch());
        }
        for (int browser = 0; browser < stormBrowsers && !m_stormRetries.empty(); ++browser) {
            const auto [request, wasProtected] = m_stormRetries.back();
            m_stormRetries.pop_back();
            browsers(wasProtected).send(request);
        }
        std::erase_if(m_refusedOrders, [this](const OrderId& order) { return reopensWarehouse(order); });
    }

    /// The warehouse stays down until the gateway has given up, which leaves the retry to a person.
    bool reopensWarehouse(const OrderId& order) {
        // The alert outlasts a retry, which may come before we have seen the delivery fail.
        const bool hasGivenUp =
            std::ranges::any_of(m_session.alerts().naming({order}, {}), [](const Alert& alert) {
                return alert.finding.kind == FindingKind::DeliveryFailed;
            });
        m_server.setRefusingDelivery(order, !hasGivenUp);
        return hasGivenUp;
    }

    void cause(const Incident& incident) {
        if (incident.trouble == Trouble::RetryStorm) {
            for (int browser = 0; browser < stormBrowsers; ++browser) {
                m_stormRetries.insert(
                    m_stormRetries.end(), stormTicks,
                    {browsers(incident.isProtected).addToCart(Glitch::None), incident.isProtected});
            }
        } else if (incident.isProtected) {
            sellThroughGateway(incident);
        } else {
            sellDirectly(incident, currentTime());
        }
    }

    void sellThroughGateway(const Incident& incident) {
        LiveCustomers& customer = *m_guarded;
        const OpenOrder order = customer.placeOrder(incident.email);
        std::vector<Reference> checkouts{customer.clickPay(order)};
        if (incident.trouble == Trouble::DoubleClick) {
            checkouts.push_back(customer.clickPay(order));
        } else if (incident.trouble == Trouble::CrashAfterMarker) {
            m_server.crashOnDelivery(order.id);
        } else if (incident.trouble == Trouble::WarehouseDown) {
            m_server.setRefusingDelivery(order.id, true);
            m_refusedOrders.push_back(order.id);
        }
        for (const Reference& checkout : checkouts) {
            const Charge charge = customer.pay(checkout);
            if (incident.trouble == Trouble::LostWebhook) {
                customer.returnToShop(charge);
            } else {
                customer.sendWebhook(charge);
            }
        }
    }

    /// Each visit is dated back by as long as it takes, so that nothing lies in the future.
    void sellDirectly(const Incident& incident, Moment now) {
        switch (incident.trouble) {
        case Trouble::DoubleClick:
            m_customers.play({Story::ClicksTwice, incident.email, now - shortStoryLength});
            break;
        case Trouble::LostWebhook:
            m_customers.play({Story::WebhookIsLost, incident.email, now - pastTheGrace});
            break;
        case Trouble::CrashAfterMarker:
            m_customers.play({Story::HandlerCrashes, incident.email, now - pastTheGrace});
            break;
        default:
            m_customers.play({Story::Pays, incident.email, now - shortStoryLength});
        }
    }

    const Moment m_startedAt = currentTime();
    const QTemporaryDir m_folder;
    const DatabaseUrl m_shopUrl = DatabaseUrl::sqliteFile(usablePath(m_folder) + "/shop.db");
    SimulatedPaystack m_paystack;
    ShopServer m_server{m_shopUrl, m_paystack.key()};
    Setup m_setup = writeSetup(m_shopUrl, m_folder.path(), m_paystack, m_server);
    std::optional<Gateway> m_gateway; ///< Started once the history is written.
    std::atomic<bool> m_isProtected = true;

    // Once the history is written, these belong to the trading thread.
    DemoShop m_shop{m_shopUrl};
    Session m_session{m_setup};
    Storefront m_storefront{Workspace(m_shop.connection()), m_startedAt - guardedHistory};
    Customers m_customers{m_paystack, m_shop, m_storefront};
    LiveCustomers m_direct{m_server.url(), m_paystack, m_customers};
    std::optional<LiveCustomers> m_guarded;
    Dice m_dice{13};
    Moment m_nextSale = m_startedAt + 4s;
    Moment m_nextCart = m_startedAt;
    std::vector<std::pair<ServerRequest, bool>> m_stormRetries;
    std::vector<OrderId> m_refusedOrders;

    std::mutex m_mutex;
    std::condition_variable_any m_wake;
    std::vector<Incident> m_requested;
    int m_troubleCount = 0;
    std::jthread m_thread; // Last, so that it stops before anything that it uses is gone.
};

Demo::Demo() : m_world(std::make_unique<World>()) {}

Demo::~Demo() {
    removeMirror(setup().profile);
}

const Setup& Demo::setup() const {
    return m_world->setup();
}

QUrl Demo::gatewayUrl() const {
    return m_world->gatewayUrl();
}

QString Demo::setProtected(bool isProtected) {
    m_world->setProtected(isProtected);
    return whatProtectionChanges(isProtected);
}

QString Demo::makeTrouble(Trouble trouble) {
    return whatToWatch(m_world->request(trouble));
}

} // namespace chargeonce
