#pragma once

#include "models/core/progress.h"
#include "models/shop/recheck_queue.h"
#include "models/shop/shop.h"

namespace chargeonce {

/// Keeps the mirror's copy of one shop table true, and queues whatever changed for the rules.
/// Rows are compared by a digest of their raw cells, so one that has not changed is never parsed.
class MirroredTable {
public:
    static MirroredTable orders(Shop& shop, Mirror& mirror);
    static MirroredTable markers(Shop& shop, Mirror& mirror);

    /// Fills an empty table, inside the caller's transaction.
    void copyAll(const Progress& progress);
    /// Reads the whole table at full speed, and finds every change and deletion.
    void compareAll(const Progress& progress);
    void refresh(const QStringList& keys);
    /// These read from the newest row down, until they meet rows that the mirror has.
    void followNewKeys();
    void followChangeTimes();
    /// Compares the next few thousand rows of an endless round.
    void sweepOn();

    /// The references of the rows that changed since the last call, up to a few hundred.
    std::vector<Reference> takeChanged() { return std::exchange(m_changed, {}); }
    bool takeHasChanged() { return std::exchange(m_hasChanged, false); }

private:
    struct Kind {
        const char* name;
        const char* columns;
        /// The last of `columns` if the digest may not show a change in it, else null.
        const char* undigested;
        std::function<Values(const Row&)> convert;
        /// Adds what a row of the mirror bears on.
        std::function<void(const Row&, Subjects&)> addSubjects;
    };
    struct ShopRow {
        QString key;
        std::int64_t digest = 0;
        Values cells;
    };
    struct Comparison {
        QStringList keys; ///< In the order that they were read.
        qsizetype changed = 0;
    };

    MirroredTable(Shop& shop, Mirror& mirror, const ShopTable& table, Kind kind);
    std::int64_t digestOf(const Row& row) const;
    /// Reads what is cheap of the rows that are highest in the column, and refreshes those that differ.
    Comparison compareHighest(const ShopColumn& column, int limit, const QString& condition = "1 = 1",
                              const Values& values = {});
    /// Makes the mirror's rows under `keys` equal to `rows`.
    void apply(const QStringList& keys, const std::vector<ShopRow>& rows);
    void insert(const std::vector<Values>& rows);
    void followNewestBy(const ShopColumn& column);

    Connection& m_shop;
    Mirror& m_mirror;
    const ShopTable& m_table;
    Kind m_kind;
    std::optional<QString> m_sweptTo;
    std::vector<Reference> m_changed;
    bool m_hasChanged = false;
};

} // namespace chargeonce
