#include "tests/benchmarks/large_shop.h"

#include "models/core/private_file.h"
#include "models/files/file_writer.h"
#include "models/profile/profile_file.h"

namespace chargeonce::test {
namespace {

constexpr std::int64_t firstTransaction = 4'000'000'000;
constexpr std::int64_t scatter = 2'654'435'761;

} // namespace

LargeShop::LargeShop(std::int64_t orders, std::int64_t recent)
    : DefaultShop(Dialect::Postgres), m_orders(orders), m_recent(recent), m_spacing(30 * day / recent) {
    execute(fill("INSERT INTO orders SELECT id, 'order_' || id, 'buyer' || id * %1 % %2 || '@example.com', "
                 "(1 + id % 13) * 125050, 'NGN', CASE WHEN id % 7 = 0 THEN 'pending' ELSE 'fulfilled' END, "
                 "timestamptz '%3' - (%4 - id) * interval '%5 microseconds' - "
                 "CASE WHEN %4 - id >= %6 THEN interval '6 days' ELSE interval '0' END "
                 "FROM generate_series(1, %4::bigint) AS id",
                 scatter, orders / 3, isoText(ago(1h)), orders, m_spacing.count(), recent));
    execute(
        fill("INSERT INTO processed_webhooks (event_id, event_type, reference, processed_at) SELECT %1 + id, "
             "'charge.success', paystack_reference, created_at + interval '31 s' FROM orders "
             "WHERE status = 'fulfilled' AND id > %2",
             firstTransaction, orders - recent));
    execute("CREATE INDEX ON orders (paystack_reference)");
    execute("ANALYZE");
    for (std::int64_t id = orders - recent + 1; id <= orders; ++id) {
        Charge charge = paystack.put(chargeFor(id));
        if (id % 5003 == 0) {
            charge.id = {};
            charge.reference = Reference(fill("order_%1_2", id));
            paystack.put(charge);
        }
    }
    paystack.setRateLimit(10'000'000);
    saveProfile(setup.profile);
}

Charge LargeShop::chargeFor(std::int64_t id) const {
    const std::int64_t customer = id * scatter % (m_orders / 3);
    Charge charge = makeCharge(fill("order_%1", id),
                               {id % 7 == 0 ? "abandoned" : "success", (1 + id % 13) * 125'050,
                                1h + (m_orders - id) * m_spacing, fill("buyer%1@example.com", customer)});
    charge.id = TransactionId{static_cast<std::uint64_t>(firstTransaction + id)};
    if (charge.tookMoney()) {
        charge.last4 = toText(1000 + customer % 9000);
        charge.cardSignature = fill("SIG_%1", customer);
    }
    return charge;
}

QString LargeShop::exported() const {
    const QString path = setup.profile.path + ".csv";
    PrivateFile file(path);
    file.write("Reference,Transaction ID,Transaction Date,Customer (email),Amount Paid,Currency,Status\n");
    for (std::int64_t id = m_orders - m_recent + 1; id <= m_orders; ++id) {
        const Charge charge = chargeFor(id);
        file.write(fill("%1,%2,%3,%4,%5,NGN,%6\n", charge.reference, charge.id, isoText(charge.happenedAt()),
                        charge.email, decimalText(charge.amount).constData(), charge.status)
                       .toUtf8());
    }
    file.commit();
    return path;
}

QString LargeShop::searchText(std::uint64_t draw) const {
    const std::int64_t id =
        m_orders - static_cast<std::int64_t>(draw / 5 % static_cast<std::uint64_t>(m_recent));
    const Charge charge = chargeFor(id);
    const QString card = charge.tookMoney() ? fill("%1 %2", charge.last4, charge.amount) : toText(id);
    return std::array{charge.email.text(), charge.reference.text(), toText(id), toText(charge.id), card}.at(
        draw % 5);
}

} // namespace chargeonce::test
