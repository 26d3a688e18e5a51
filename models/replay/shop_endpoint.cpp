#include "models/replay/shop_endpoint.h"

#include "models/core/collections.h"

#include <ranges>

namespace chargeonce {
namespace {

/// Paystack makes a payment's events for all endpoints at about the same time.
constexpr Duration siblingSpan = 1min;
constexpr std::size_t mostSiblings = 5000;

/// A profile may name the shop by an inside address, which shares only its path with the public one.
enum class Likeness { None, Host, Path, Place, Whole };

Likeness likenessOf(const QUrl& url, const QUrl& configured) {
    if (url.isEmpty() || configured.isEmpty()) {
        return Likeness::None;
    }
    const auto pathOf = [](const QUrl& each) { return each.adjusted(QUrl::StripTrailingSlash).path(); };
    const auto portOf = [](const QUrl& each) { return each.port(each.scheme() == u"https" ? 443 : 80); };
    const bool sharesHost = url.host() == configured.host();
    if (pathOf(url) != pathOf(configured)) {
        return sharesHost ? Likeness::Host : Likeness::None;
    }
    if (!sharesHost) {
        return Likeness::Path;
    }
    return portOf(url) == portOf(configured) && url.query() == configured.query() ? Likeness::Whole
                                                                                  : Likeness::Place;
}

} // namespace

const std::vector<SentWebhook>& ShopEndpoint::newestOfAll() {
    if (!m_newest) {
        m_newest = m_history.list({}, 1).events;
        learnFrom(*m_newest);
    }
    return *m_newest;
}

void ShopEndpoint::learnFrom(const std::vector<SentWebhook>& events) {
    for (const SentWebhook& event : events) {
        m_endpoints.try_emplace(event.endpoint, Endpoint{event.id});
    }
}

QUrl ShopEndpoint::urlOf(Endpoint& endpoint) {
    if (!endpoint.url) {
        endpoint.url = QUrl(m_history.fetch(endpoint.sample).value_or(SentWebhook()).url);
    }
    return *endpoint.url;
}

QUrl ShopEndpoint::urlOf(const SentWebhook& event) {
    learnFrom({event});
    return event.url.isEmpty() ? urlOf(m_endpoints.at(event.endpoint)) : QUrl(event.url);
}

ShopEndpoint::Owner ShopEndpoint::ownerOf(const SentWebhook& event) {
    if (likenessOf(QUrl(event.url), m_configured) == Likeness::Whole) {
        return Owner::Shop;
    }
    newestOfAll();
    learnFrom({event});
    if (m_endpoints.size() == 1) {
        return Owner::Shop;
    }
    const QUrl url = urlOf(event);
    const Likeness likeness = likenessOf(url, m_configured);
    bool hasRival = false;
    for (Endpoint& endpoint : m_endpoints | std::views::values) {
        const QUrl other = urlOf(endpoint);
        if (likenessOf(other, m_configured) > likeness && !url.isEmpty()) {
            return Owner::Other;
        }
        hasRival = hasRival || (other != url && likenessOf(other, m_configured) >= likeness);
    }
    return hasRival && likeness != Likeness::Whole ? Owner::Unknown : Owner::Shop;
}

std::vector<SentWebhook> ShopEndpoint::withoutOthers(std::vector<SentWebhook> events) {
    learnFrom(events);
    return filtered(std::move(events),
                    [this](const SentWebhook& event) { return ownerOf(event) != Owner::Other; });
}

HistoryExtract ShopEndpoint::list(const HistoryQuery& query, std::size_t limit) {
    HistoryExtract extract = m_history.list(query, limit);
    extract.events = withoutOthers(std::move(extract.events));
    return extract;
}

std::vector<SentWebhook> ShopEndpoint::newest() {
    return withoutOthers(newestOfAll());
}

std::optional<SentWebhook> ShopEndpoint::paymentOf(TransactionId transaction) {
    auto found = m_history.paymentOf(transaction);
    if (!found || ownerOf(*found) == Owner::Shop) {
        return found;
    }
    // Lookup gives one event, whichever endpoint it went to.
    const Period around{found->createdAt - siblingSpan, found->createdAt + siblingSpan};
    const auto siblings = list({around, paymentEvent}, mostSiblings).events;
    const auto own = std::ranges::find(siblings, transaction, &SentWebhook::row);
    return own == siblings.end() ? std::nullopt : m_history.fetch(own->id);
}

} // namespace chargeonce
