#include "models/shop/mirror_updater.h"

#include "models/core/collections.h"

namespace chargeonce {
namespace {

constexpr int rereadOrders = 1000;

constexpr std::array tableDefinitions{
    std::pair{"notes", "name TEXT PRIMARY KEY, value TEXT"},
    std::pair{"orders",
              "id TEXT, reference TEXT, email TEXT, amount INTEGER, currency TEXT, status TEXT, "
              "state INTEGER, created_at INTEGER, paid_at INTEGER, position INTEGER, stored_payment TEXT, "
              "digest INTEGER"},
    std::pair{"markers", "id TEXT, event_id TEXT, event_type TEXT, reference TEXT, processed_at INTEGER, "
                         "position INTEGER, digest INTEGER"},
    std::pair{"rechecks", "entry INTEGER PRIMARY KEY AUTOINCREMENT, due_at INTEGER, kind INTEGER, name TEXT, "
                          "UNIQUE (due_at, kind, name)"},
    std::pair{"unconfirmed", "order_id TEXT PRIMARY KEY, reference TEXT, created_at INTEGER"},
};

constexpr std::array indexDefinitions{
    "orders_id ON orders (id)",
    "orders_reference ON orders (reference)",
    "orders_stored_payment ON orders (stored_payment) WHERE stored_payment <> ''",
    "orders_email ON orders (email)",
    "orders_position ON orders (position)",
    "orders_state ON orders (state, position)",
    "orders_unpriced ON orders (position) WHERE currency = ''",
    "orders_amount ON orders (amount)",
    "markers_id ON markers (id)",
    "markers_event ON markers (event_id)",
    "markers_reference ON markers (reference)",
    "markers_position ON markers (position)",
};

} // namespace

MirrorUpdater::MirrorUpdater(Shop& shop, Mirror& mirror) : m_shop(shop), m_mirror(mirror) {
    m_tables.push_back(MirroredTable::orders(shop, mirror));
    if (shop.layout().markers()) {
        m_tables.push_back(MirroredTable::markers(shop, mirror));
    }
    // A cache may lose its last commits to a power cut, and sorting for its indexes may use both cores.
    mirror.connection().execute("PRAGMA synchronous = NORMAL");
    mirror.connection().integer("PRAGMA threads = 2");
}

void MirrorUpdater::catchUp(const Progress& progress) {
    m_wasComplete = m_shop.whyIncomplete().isEmpty();
    const auto& markers = m_shop.layout().markers();
    const QString columns = m_shop.layout().orders().selection + (markers ? markers->selection : "");
    if (!m_mirror.isBuilt() || m_mirror.note("columns") != columns) {
        Transaction transaction(m_mirror.connection());
        build(progress);
        m_mirror.setNote("columns", columns);
        transaction.commit();
        m_mirror.connection().integer("PRAGMA wal_checkpoint(TRUNCATE)");
        return;
    }
    for (MirroredTable& table : m_tables) {
        table.compareAll(progress);
    }
    // A payload that was replaced by one of the same size shows only when it is read.
    if (m_shop.layout().orders().paymentData) {
        refresh(pluck(m_mirror.orders({}, {.limit = rereadOrders}).rows, &Order::id), {});
    }
}

void MirrorUpdater::build(const Progress& progress) {
    Connection& mirror = m_mirror.connection();
    for (const auto& [name, columns] : tableDefinitions) {
        mirror.execute(fill("DROP TABLE IF EXISTS %1", name));
        mirror.execute(fill("CREATE TABLE %1 (%2)", name, columns));
    }
    for (MirroredTable& table : m_tables) {
        table.copyAll(progress);
    }
    // Indexing after the copy sorts once, instead of writing all over the file for every batch.
    int step = 0;
    for (const char* index : indexDefinitions) {
        progress(fill("Indexing the shop: step %1 of %2", ++step, indexDefinitions.size()));
        mirror.execute(fill("CREATE INDEX %1", index));
    }
    if (const auto repeated = mirror.text("SELECT id FROM orders GROUP BY id HAVING count(*) > 1 LIMIT 1")) {
        throw Failure(FailureKind::Invalid,
                      fill("Several rows have the order id \"%1\". Set orders.id to a unique "
                           "column, or make the view give one row for each order.",
                           *repeated));
    }
    m_mirror.setNote("signature", m_mirror.signature());
}

void MirrorUpdater::refresh(std::vector<OrderId> ids, const std::vector<Reference>& references) {
    append(ids, pluck(m_shop.ordersByReference(references), &Order::id));
    append(ids, pluck(m_mirror.ordersByStoredPayment(references), &Order::id));
    append(ids, pluck(m_shop.recentOrdersByStoredPayment(references), &Order::id));
    m_tables.front().refresh(toTexts(distinct(std::move(ids))));
    if (m_wasComplete && *m_wasComplete != m_shop.whyIncompleteNow().isEmpty()) {
        throw Failure(
            FailureKind::Unreachable,
            "What the shop's database shows this login changed while it was being read. Try again.");
    }
}

} // namespace chargeonce
