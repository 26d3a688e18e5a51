#include "app/sandbox/demo.h"

#include "app/sandbox/demo_history.h"
#include "models/profile/profile_file.h"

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
constexpr auto webhookPath = "/webhooks/paystack";

struct Incident {
    Trouble trouble;
    Email email;
};

QString whatToWatch(const Incident& incident) {
    switch (incident.trouble) {
    case Trouble::DoubleClick:
        return fill("%1 clicked Pay twice and paid both checkouts. Watch Alerts for \"Charged twice\".",
                    incident.email);
    case Trouble::LostWebhook:
        return fill("%1 paid over 15 minutes ago and the webhook never came. Watch Alerts for \"Paid, not "
                    "fulfilled\"; a replay will repair it.",
                    incident.email);
    case Trouble::CrashAfterMarker:
        return fill(
            "The shop recorded the webhook for %1 over 15 minutes ago, then crashed. Watch Alerts for "
            "\"Paid, not fulfilled\"; a replay will be ignored, so re-run fulfillment.",
            incident.email);
    case Trouble::RetryStorm:
        break;
    }
    return "Five browsers are repeating their requests for ten seconds. Watch the hit rate rise on Keys, "
           "while each request runs only once.";
}

QString usablePath(const QTemporaryDir& folder) {
    if (!folder.isValid()) {
        throw Failure(FailureKind::Invalid,
                      fill("The demo could not make a temporary folder: %1. Set TMPDIR to a writable one.",
                           folder.errorString()));
    }
    return folder.path();
}

Setup writeSetup(const DatabaseUrl& shopUrl, const QString& folder, const SimulatedPaystack& paystack,
                 const QUrl& endpoint) {
    Profile profile{.path = folder + "/demo.toml",
                    .name = "Demo shop (simulated)",
                    .shopUrl = shopUrl,
                    .writable = true,
                    .workspaceUrl = DatabaseUrl::sqliteFile(folder + "/workspace.db"),
                    .paystack = paystack.settings()};
    profile.orders.amountUnit = AmountUnit::Minor;
    profile.webhooks.endpoint = endpoint;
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
        const Workspace workspace(*m_workspaceConnection);
        workspace.prepare(m_setup.profile.paystack.mode);
        Transaction shopTransaction(m_shop.connection());
        Transaction workspaceTransaction(*m_workspaceConnection);
        playPastSales(m_customers, m_startedAt);
        playPastBrowsing(m_storefront, m_startedAt);
        m_storefront.tidyUp(m_startedAt);
        workspaceTransaction.commit();
        shopTransaction.commit();
        m_thread = std::jthread([this](const std::stop_token& stop) { trade(stop); });
    }

    const Setup& setup() const { return m_setup; }

    Incident request(Trouble trouble) {
        const std::scoped_lock lock(m_mutex);
        m_wake.notify_one();
        return m_requested.emplace_back(trouble,
                                        normalEmail(fill("trouble%1@example.com", ++m_troubleCount)));
    }

private:
    void trade(const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            std::unique_lock lock(m_mutex);
            m_wake.wait_for(lock, stop, tickLength, [this] { return !m_requested.empty(); });
            const std::vector<Incident> incidents = std::exchange(m_requested, {});
            lock.unlock();
            for (const Incident& incident : incidents) {
                survive([&] { cause(incident, currentTime()); });
            }
            survive([&] { tick(currentTime()); });
        }
    }

    /// A locked database costs the shop one customer, as it would a real one.
    static void survive(const std::function<void()>& step) {
        if (const auto result = attempt(step); !result) {
            qWarning("The demo shop skipped a step: %s", result.error().what());
        }
    }

    /// Everything is dated back by as long as it takes, so that nothing lies in the future.
    void tick(Moment now) {
        bool wasBusy = !m_stormRetries.empty();
        if (now >= m_nextSale) {
            m_nextSale = now + m_dice.between(0s, 2 * meanSaleGap);
            m_customers.play(m_customers.ordinaryVisit(now - shortStoryLength));
            wasBusy = true;
        }
        if (now >= m_nextCart) {
            m_nextCart = now + m_dice.between(0s, 2 * meanCartGap);
            m_storefront.addToCart(now - 2s, m_storefront.usualGlitch());
            wasBusy = true;
        }
        for (int browser = 0; browser < stormBrowsers && !m_stormRetries.empty(); ++browser) {
            m_storefront.resend(m_stormRetries.back(), now);
            m_stormRetries.pop_back();
        }
        if (wasBusy) {
            m_storefront.tidyUp(now);
        }
    }

    void cause(const Incident& incident, Moment now) {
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
        case Trouble::RetryStorm:
            for (int browser = 0; browser < stormBrowsers; ++browser) {
                m_stormRetries.insert(m_stormRetries.end(), stormTicks,
                                      m_storefront.addToCart(now - 2s, Glitch::Impatient));
            }
            break;
        }
        m_storefront.tidyUp(now);
    }

    ServerResponse serveWebhook(const ServerRequest& request) {
        return request.method == "POST" && request.path == webhookPath
                   ? m_endpointShop.serveWebhook(request, m_paystack.key())
                   : problemResponse(404, "Not found", "The demo shop serves only its webhook endpoint.");
    }

    const Moment m_startedAt = currentTime();
    const QTemporaryDir m_folder;
    const DatabaseUrl m_shopUrl = DatabaseUrl::sqliteFile(usablePath(m_folder) + "/shop.db");
    SimulatedPaystack m_paystack;

    DemoShop m_endpointShop{m_shopUrl}; ///< Used by the endpoint's one thread.
    HttpServer m_endpoint{[this](const ServerRequest& request) { return serveWebhook(request); },
                          {.workerThreads = 1}};
    const Setup m_setup = writeSetup(m_shopUrl, m_folder.path(), m_paystack, m_endpoint.url(webhookPath));

    // Once the history is written, these belong to the trading thread.
    DemoShop m_shop{m_shopUrl};
    const std::unique_ptr<Connection> m_workspaceConnection =
        makeConnection(m_setup.profile.workspaceLocation(), {.access = Access::Own});
    Storefront m_storefront{Workspace(*m_workspaceConnection), m_startedAt - guardedHistory};
    Customers m_customers{m_paystack, m_shop, m_storefront};
    Dice m_dice{13};
    Moment m_nextSale = m_startedAt + 4s;
    Moment m_nextCart = m_startedAt;
    std::vector<ServerRequest> m_stormRetries;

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

QString Demo::makeTrouble(Trouble trouble) {
    return whatToWatch(m_world->request(trouble));
}

} // namespace chargeonce
