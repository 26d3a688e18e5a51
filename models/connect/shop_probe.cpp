#include "models/connect/shop_probe.h"

#include "models/profile/profile_file.h"

namespace chargeonce {
namespace {

constexpr int sampleSize = 5;

} // namespace

ShopProbe::ShopProbe(Setup setup, const Cancellation& cancellation)
    : m_setup(std::move(setup)), m_cancellation(cancellation),
      m_connection(makeConnection(m_setup.profile.shopUrl, {.password = m_setup.credentials.databasePassword,
                                                            .access = Access::ReadOnly,
                                                            .cancellation = &cancellation})) {}

DatabaseReport ShopProbe::testDatabase() {
    const DatabaseUrl& url = m_connection->url();
    const QStringList tables = listTables(*m_connection);
    if (tables.isEmpty()) {
        throw Failure(
            FailureKind::Invalid,
            fill("No table can be seen in %1. Check that it is the shop's database, and that the login "
                 "has been granted SELECT on the orders table.",
                 url.place()));
    }
    const ServerState server = readServerState(*m_connection);
    QString summary = fill("%1 at %2, with %3.", url.dialect, url.place(), counted(tables.size(), "table"));
    if (url.dialect != Dialect::Sqlite && url.tlsMode() == TlsMode::VerifiedHost) {
        summary += " Its certificate is verified.";
    }
    if (server.isReplica) {
        summary += " It is a replica, so it may lag and cannot take repairs.";
    }
    return {summary, tables};
}

void ShopProbe::testKey() {
    paystack().testKey();
}

void ShopProbe::requireAcceptedSecrets(bool asksPaystack) {
    const auto unlessUnreachable = [](const Result<void>& result) {
        if (!result && result.error().kind() != FailureKind::Unreachable) {
            throw Failure(result.error());
        }
    };
    const bool hasKey = !m_setup.credentials.paystackKey.isEmpty();
    if (hasKey) {
        requireKeyOfMode(m_setup.credentials.paystackKey, m_setup.profile.paystack.mode);
    }
    unlessUnreachable(attempt([this] { m_connection->integer("SELECT 1"); }));
    if (asksPaystack && hasKey) {
        unlessUnreachable(attempt([this] { testKey(); }));
    }
}

TableProposal ShopProbe::proposeTables(const QStringList& tables) {
    return chargeonce::proposeTables(*m_connection, tables);
}

Table ShopProbe::describe(const QString& table) {
    if (auto found = describeTable(*m_connection, table)) {
        return *found;
    }
    throw Failure(FailureKind::Invalid, fill("This login sees no table or view called %1. Choose another, or "
                                             "grant it SELECT on that one.",
                                             table));
}

std::vector<StatusUse> ShopProbe::surveyStatuses() {
    return chargeonce::surveyStatuses(*m_connection, m_setup.profile);
}

UnitFinding ShopProbe::findAmountUnit() {
    if (m_setup.credentials.paystackKey.isEmpty()) {
        return {.explanation = "Without a key, there is nothing at Paystack to compare with."};
    }
    PaystackClient client = paystack();
    return chargeonce::findAmountUnit(*m_connection, m_setup.profile, client);
}

OrderSample ShopProbe::sample() {
    Shop shop(*m_connection, m_setup.profile);
    QStringList blindSpots = QStringList(shop.whyIncomplete()) + shop.layout().blindSpots();
    blindSpots.removeAll("");
    return {shop.recentOrders(sampleSize), blindSpots};
}

PaystackClient ShopProbe::paystack() const {
    const PaystackSettings& settings = m_setup.profile.paystack;
    requireSafeBaseUrl(settings.baseUrl);
    requireKeyOfMode(m_setup.credentials.paystackKey, settings.mode);
    return {settings, m_setup.credentials.paystackKey, m_setup.pacer, Priority::Person, m_cancellation};
}

} // namespace chargeonce
