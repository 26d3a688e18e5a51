#include "models/shop/mirrored_table.h"

#include "models/core/collections.h"
#include "models/shop/mirror_rows.h"
#include "models/shop/table_reader.h"

#include <boost/unordered/unordered_flat_set.hpp>
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace chargeonce {
namespace {

constexpr int batchRows = 5000;
constexpr int newestRows = 50;
constexpr int mostNewestRows = 50'000;
constexpr int rowsPerProgress = 100'000;
constexpr std::size_t mostChangedReferences = 300;

/// For each key, the sum of the shop's digests less the mirror's. Nothing makes a marker table's key unique.
using Balance = QHash<QString, std::uint64_t>;

QStringList keysThatDiffer(Balance balance) {
    balance.removeIf([](const auto& entry) { return entry.value() == 0; });
    return balance.keys();
}

} // namespace

MirroredTable::MirroredTable(Shop& shop, Mirror& mirror, const ShopTable& table, Kind kind)
    : m_shop(shop.connection()), m_mirror(mirror), m_table(table), m_kind(std::move(kind)) {}

MirroredTable MirroredTable::orders(Shop& shop, Mirror& mirror) {
    return {shop,
            mirror,
            shop.layout().orders(),
            {"orders", mirrorOrderColumns, "stored_payment",
             [&shop](const Row& row) { return toMirrorRow(shop.layout().readOrder(row)); },
             [](const Row& row, Subjects& subjects) {
                 const Order order = readMirroredOrder(row);
                 subjects.orders.push_back(order.id);
                 subjects.references.push_back(order.reference);
                 if (!order.storedPayment.isEmpty() && order.storedPayment != order.reference) {
                     subjects.references.push_back(order.storedPayment);
                 }
             }}};
}

MirroredTable MirroredTable::markers(Shop& shop, Mirror& mirror) {
    return {shop,
            mirror,
            *shop.layout().markers(),
            {"markers", mirrorMarkerColumns, nullptr,
             [&shop](const Row& row) { return toMirrorRow(shop.layout().readMarker(row)); },
             [](const Row& row, Subjects& subjects) {
                 const Marker marker = readMirroredMarker(row);
                 const std::uint64_t transaction = marker.eventId.toULongLong();
                 if (!marker.reference.isEmpty() || transaction == 0) {
                     subjects.references.push_back(marker.reference.isEmpty() ? Reference(marker.eventId)
                                                                              : marker.reference);
                 } else {
                     subjects.transactions.push_back(TransactionId{transaction});
                 }
             }}};
}

std::int64_t MirroredTable::digestOf(const Row& row) const {
    XXH64_hash_t digest = 0;
    for (int column = 0; column < m_table.comparedCount; ++column) {
        const std::string_view cell = row.view(column);
        digest = XXH3_64bits_withSeed(cell.data(), cell.size(), digest);
    }
    return static_cast<std::int64_t>(digest);
}

void MirroredTable::insert(const std::vector<Values>& rows) {
    m_mirror.connection().insertRows(fill("INSERT INTO %1 (%2, digest)", m_kind.name, m_kind.columns), rows);
}

void MirroredTable::copyAll(const Progress& progress) {
    std::vector<Values> rows;
    std::int64_t count = 0;
    readRows(m_shop, m_table, m_table.cells, [&](const Row& row) {
        rows.push_back(m_kind.convert(row));
        rows.back().emplace_back(digestOf(row));
        if (++count % batchRows == 0) {
            insert(std::exchange(rows, {}));
        }
        if (count % rowsPerProgress == 0) {
            progress(fill("Indexing the shop: %1 so far", counted(count, QString(m_kind.name).chopped(1))));
        }
    });
    insert(rows);
    m_mirror.setNote(m_kind.name, toText(count));
    m_hasChanged = true;
}

void MirroredTable::compareAll(const Progress& progress) {
    Connection& mirror = m_mirror.connection();
    boost::unordered_flat_set<std::int64_t> unseen(m_mirror.note(m_kind.name).value_or("0").toULongLong());
    mirror.query(fill("SELECT digest FROM %1", m_kind.name), {},
                 [&](const Row& row) { unseen.insert(row.integer(0)); });

    // Suspects wait in a temporary table: the shop's connection is busy, and there may be millions.
    mirror.execute("CREATE TEMP TABLE IF NOT EXISTS suspects (id TEXT PRIMARY KEY) WITHOUT ROWID");
    std::vector<Values> suspects;
    const auto flush = [&] {
        mirror.insertRows("INSERT OR IGNORE INTO suspects (id)", std::exchange(suspects, {}));
    };
    std::int64_t count = 0;
    readRows(m_shop, m_table, m_table.comparedCells, [&](const Row& row) {
        if (unseen.erase(digestOf(row)) == 0) {
            suspects.push_back({row.text(0)});
        }
        if (++count % rowsPerProgress == 0) {
            flush();
            progress(fill("Reading the shop: %1 so far", counted(count, QString(m_kind.name).chopped(1))));
        }
    });
    flush();
    for (QStringList keys;; keys.clear()) {
        mirror.execute(
            fill("DELETE FROM suspects WHERE id IN (SELECT id FROM suspects LIMIT %1) RETURNING id",
                 batchRows),
            {}, [&](const Row& row) { keys.append(row.text(0)); });
        if (keys.isEmpty()) {
            break;
        }
        mirror.query(fill("SELECT digest FROM %1 WHERE id IN ?", m_kind.name), {keys},
                     [&](const Row& row) { unseen.erase(row.integer(0)); });
        refresh(keys);
    }
    if (!unseen.empty()) {
        QStringList deleted;
        mirror.query(fill("SELECT digest, id FROM %1", m_kind.name), {}, [&](const Row& row) {
            if (unseen.contains(row.integer(0))) {
                deleted.append(row.text(1));
            }
        });
        refresh(deleted);
    }
}

MirroredTable::Comparison MirroredTable::compareHighest(const ShopColumn& column, int limit,
                                                        const QString& condition, const Values& values) {
    Comparison comparison;
    Balance balance;
    const auto add = [&](const Row& row) {
        comparison.keys.append(row.text(0));
        balance[row.text(0)] += static_cast<std::uint64_t>(digestOf(row));
    };
    readHighestRows(m_shop, m_table, m_table.comparedCells, column, limit, add, condition, values);
    m_mirror.connection().query(
        fill("SELECT id, digest FROM %1 WHERE id IN ?", m_kind.name), {comparison.keys},
        [&](const Row& row) { balance[row.text(0)] -= static_cast<std::uint64_t>(row.integer(1)); });
    const QStringList changed = keysThatDiffer(std::move(balance));
    refresh(changed);
    comparison.changed = changed.size();
    return comparison;
}

void MirroredTable::refresh(const QStringList& keys) {
    for (qsizetype start = 0; start < keys.size(); start += batchRows) {
        const QStringList batch = keys.mid(start, batchRows);
        const auto [condition, values] = m_table.key.isOneOf(batch);
        std::vector<ShopRow> rows;
        const auto add = [&](const Row& row) {
            rows.push_back({row.text(0), digestOf(row), m_kind.convert(row)});
        };
        readRows(m_shop, m_table, m_table.cells, add, condition, {values});
        apply(batch, rows);
    }
}

void MirroredTable::apply(const QStringList& keys, const std::vector<ShopRow>& rows) {
    Connection& mirror = m_mirror.connection();
    const bool hasUndigested = m_kind.undigested != nullptr;
    Balance balance;
    for (const ShopRow& row : rows) {
        balance[row.key] += static_cast<std::uint64_t>(row.digest) +
                            qHash(hasUndigested ? std::get<QString>(row.cells.back().content()) : QString());
    }
    mirror.query(fill("SELECT id, digest, %1 FROM %2 WHERE id IN ?", hasUndigested ? m_kind.undigested : "''",
                      m_kind.name),
                 {keys}, [&](const Row& row) {
                     balance[row.text(0)] -= static_cast<std::uint64_t>(row.integer(1)) + qHash(row.text(2));
                 });
    const QStringList changedKeys = keysThatDiffer(std::move(balance));
    if (changedKeys.isEmpty()) {
        return;
    }
    const QSet<QString> changed(changedKeys.begin(), changedKeys.end());

    Transaction transaction(mirror);
    Subjects subjects;
    const auto addSubjects = [&](const Row& row) { m_kind.addSubjects(row, subjects); };
    const std::int64_t removed =
        mirror.execute(fill("DELETE FROM %1 WHERE id IN ? RETURNING %2", m_kind.name, m_kind.columns),
                       {changedKeys}, addSubjects);
    std::vector<Values> added;
    for (const ShopRow& row : rows) {
        if (changed.contains(row.key)) {
            added.push_back(row.cells);
            added.back().emplace_back(row.digest);
        }
    }
    insert(added);
    mirror.query(fill("SELECT %1 FROM %2 WHERE id IN ?", m_kind.columns, m_kind.name), {changedKeys},
                 addSubjects);
    RecheckQueue(m_mirror).add(subjects);
    m_mirror.setNote(m_kind.name, toText(m_mirror.note(m_kind.name).value_or("0").toLongLong() +
                                         std::ssize(added) - removed));
    transaction.commit();

    append(m_changed, std::move(subjects.references));
    m_changed.resize(std::min(m_changed.size(), mostChangedReferences));
    m_hasChanged = true;
}

void MirroredTable::followNewestBy(const ShopColumn& column) {
    for (int limit = newestRows; limit <= mostNewestRows; limit *= 10) {
        if (compareHighest(column, limit).changed < limit / 2) {
            return;
        }
    }
    compareAll(ignoreProgress);
}

void MirroredTable::followNewKeys() {
    if (m_table.key.column.type == ColumnType::Integer) {
        followNewestBy(m_table.key);
    }
}

void MirroredTable::followChangeTimes() {
    if (m_table.changedAt) {
        followNewestBy(*m_table.changedAt);
    }
}

void MirroredTable::sweepOn() {
    const ShopColumn& key = m_table.key;
    const Comparison swept =
        m_sweptTo ? compareHighest(key, batchRows, key.quoted + " < ?", {key.stored(*m_sweptTo)})
                  : compareHighest(key, batchRows);
    m_sweptTo = swept.keys.size() == batchRows ? std::optional(swept.keys.back()) : std::nullopt;
    // A round cannot see deletions, but they leave the mirror with more rows than the shop.
    if (!m_sweptTo && countRows(m_shop, m_table) < m_mirror.note(m_kind.name).value_or("0").toLongLong()) {
        compareAll(ignoreProgress);
    }
}

} // namespace chargeonce
