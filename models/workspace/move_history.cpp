#include "models/workspace/move_history.h"

#include "models/core/collections.h"
#include "models/storage/schema.h"
#include "models/workspace/merge_rows.h"

#include <QFileInfo>

namespace chargeonce {
namespace {

constexpr int batchCharges = 2000;
const QString stampPrefix = "merged stamp ";
const QString rowsPrefix = "merged rows ";

/// A workspace that was copied or merged into another.
struct Source {
    QString identity;
    QString place;
    QString stamp;
};

/// What a source held at its last merge.
struct Merged {
    std::int64_t chargeRevision = 0;
    RowDigests rows;
};

QString nameOf(const Workspace& source) {
    return source.identity() + ' ' + source.connection().url().place();
}

/// Changes with every write to a SQLite file.
QString stampOf(const QString& file) {
    QStringList parts;
    for (const QFileInfo& part : {QFileInfo(file), QFileInfo(file + "-wal")}) {
        if (part.size() > 0) {
            parts.append(fill("%1 %2", part.size(), part.lastModified().toMSecsSinceEpoch()));
        }
    }
    return parts.join(' ');
}

std::vector<Source> sourcesOf(const Workspace& workspace) {
    return workspace.connection().rows(
        workspace.sql("SELECT name, value FROM @settings WHERE name LIKE ? ORDER BY name"),
        {stampPrefix + '%'}, [](const Row& row) {
            const QString name = row.text(0).mid(stampPrefix.size());
            return Source{name.section(' ', 0, 0), name.section(' ', 1), row.text(1)};
        });
}

Merged lastMerge(const Workspace& from, const Workspace& to) {
    const QString stored = to.setting(rowsPrefix + nameOf(from)).value_or("");
    const QByteArray bytes = QByteArray::fromBase64(stored.section(' ', 1).toLatin1());
    Merged merged{stored.section(' ', 0, 0).toLongLong(),
                  RowDigests(static_cast<std::size_t>(bytes.size()) / sizeof(std::uint64_t))};
    std::copy_n(bytes.begin(), merged.rows.size() * sizeof(std::uint64_t),
                reinterpret_cast<char*>(merged.rows.data()));
    return merged;
}

void noteMerge(const Workspace& from, const Workspace& to) {
    const RowDigests rows = digestHistory(from);
    const QByteArray bytes(reinterpret_cast<const char*>(rows.data()),
                           static_cast<qsizetype>(rows.size() * sizeof(std::uint64_t)));
    const auto revision = from.connection().integer(from.sql("SELECT max(revision) FROM @charges"));
    to.setSetting(rowsPrefix + nameOf(from), toText(revision.value_or(0)) + ' ' + bytes.toBase64());
    if (const DatabaseUrl& url = from.connection().url(); url.dialect == Dialect::Sqlite) {
        to.setSetting(stampPrefix + nameOf(from), stampOf(url.database));
    }
}

std::int64_t unclosedAlerts(const Workspace& workspace) {
    return workspace.connection()
        .integer(workspace.sql("SELECT count(*) FROM @alerts WHERE closed_at IS NULL"))
        .value_or(0);
}

/// An alert whose charges stayed behind would be closed by the next scan.
std::int64_t mergeCharges(const Workspace& from, ChargeStore& to, std::int64_t revision) {
    const Matcher unused(MatchingSettings{});
    ChargeStore source(from, unused);
    std::int64_t count = 0;
    for (ChargeStore::Changes changes;
         !(changes = source.changedSince(revision, batchCharges)).charges.empty();) {
        revision = changes.revision;
        const std::vector<Charge> held = to.byId(pluck(changes.charges, &Charge::id));
        std::erase_if(changes.charges, [&](const Charge& charge) {
            const auto same = std::ranges::lower_bound(held, charge.id, {}, &Charge::id);
            const auto returns = [](const Charge& each) {
                return each.refunds.size() + each.disputes.size();
            };
            return same != held.end() && same->id == charge.id &&
                   (same->tookMoney() || !charge.tookMoney()) && returns(*same) >= returns(charge);
        });
        to.save(changes.charges, Moment());
        count += std::ssize(changes.charges);
    }
    return count;
}

/// Does nothing if the file is no longer that workspace, or not ours to change.
void visitSource(const Source& source, const Workspace& target, ConnectionOptions options,
                 const std::function<void(const Workspace&)>& visit) {
    const QFileInfo file(source.place);
    if (!file.isWritable() || file == QFileInfo(target.connection().url().database)) {
        return;
    }
    options.access = Access::ReadWrite;
    const auto connection = makeConnection(DatabaseUrl::sqliteFile(source.place), options);
    // On a colleague's machine the same path holds another workspace.
    if (const Workspace from(*connection); from.exists() && from.identity() == source.identity) {
        from.prepare(fromCode<Mode>(from.setting("mode").value_or("")).value_or(Mode::Test));
        visit(from);
    }
}

} // namespace

std::int64_t copyHistory(const Workspace& from, const Workspace& to, const Progress& progress) {
    // Holding the source's write lock gives one consistent copy.
    const Transaction frozen(from.connection());
    Transaction transaction(to.connection());
    const QString prefix = from.sql("@");
    std::int64_t count = 0;
    for (const QString& table : listTables(from.connection())) {
        if (table.startsWith(prefix)) {
            progress(fill("Moving the workspace: %1", table.mid(prefix.size()).replace('_', ' ')));
            count += copyTable(table.mid(prefix.size()), from, to);
        }
    }
    noteMerge(from, to);
    transaction.commit();
    return count;
}

std::int64_t mergeHistory(const Workspace& from, ChargeStore to) {
    const Workspace& target = to.workspace();
    Transaction transaction(target.connection());
    target.nextNumber("merges"); // Makes another merge wait.
    const Transaction frozen(from.connection());
    const Merged before = lastMerge(from, target);
    const std::int64_t charges = mergeCharges(from, to, before.chargeRevision);
    target.nextNumber("alerts"); // Makes a scan wait, and the consoles read the alerts again.
    const std::int64_t alertsBefore = unclosedAlerts(target);
    const std::int64_t rows = mergeRows(from, target, before.rows);
    if (unclosedAlerts(target) > alertsBefore) {
        // Some may no longer hold. A scanner that finds its count changed judges every alert again.
        target.connection().execute(
            target.sql("UPDATE @counters SET value = value + 1 WHERE name LIKE 'judged by %'"));
    }
    noteMerge(from, target);
    transaction.commit();
    return charges + rows;
}

bool hasMerged(const Workspace& workspace, const QString& file) {
    return contains(sourcesOf(workspace), file, &Source::place);
}

void visitMergedFiles(const Workspace& workspace, const ConnectionOptions& options,
                      const std::function<void(const Workspace&)>& visit) {
    for (const Source& source : sourcesOf(workspace)) {
        visitSource(source, workspace, options, visit);
    }
}

std::int64_t mergeLateWrites(const ChargeStore& to, const ConnectionOptions& options) {
    std::int64_t count = 0;
    for (const Source& source : sourcesOf(to.workspace())) {
        if (stampOf(source.place) != source.stamp) {
            visitSource(source, to.workspace(), options,
                        [&](const Workspace& from) { count += mergeHistory(from, to); });
        }
    }
    return count;
}

} // namespace chargeonce
