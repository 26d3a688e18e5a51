#include "models/reconcile/review_store.h"

#include "models/core/collections.h"
#include "models/reconcile/review_rows.h"
#include "models/workspace/hand_ties.h"
#include "models/workspace/upsert.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <boost/unordered/unordered_flat_set.hpp>

#include <ranges>

namespace chargeonce {
namespace {

constexpr auto remarkColumns = "reason, os_user, database_login, made_at";
constexpr std::size_t mostChangesListed = 1000;
constexpr qsizetype partBytes = 1 << 20;

/// A frozen row is these fields, each ended by `fieldEnd`, and then `rowEnd`.
enum FrozenField { GroupCode, CurrencyCode, Amount, Fees, Refunded, Lost, TiedOrder, Key };
/// A payout has `payoutCode` for its group, and these after its fees.
constexpr std::string_view payoutCode = "payout";
enum FrozenPayoutField { Deductions = Refunded, OfPeriod, Status, PayoutGross = int{Key} + 1, ProblemCount };
constexpr char fieldEnd = '\x1f';
constexpr char rowEnd = '\0';

constexpr std::array frozenMeasures{std::pair("gross", &CurrencyTotals::gross),
                                    std::pair("fees", &CurrencyTotals::fees),
                                    std::pair("refunds", &CurrencyTotals::refunds),
                                    std::pair("lost_disputes", &CurrencyTotals::lostDisputes),
                                    std::pair("net", &CurrencyTotals::net),
                                    std::pair("fulfilled", &CurrencyTotals::fulfilled),
                                    std::pair("split_shares", &CurrencyTotals::splitShares)};

Values withRemark(Values values, const Remark& remark) {
    values.insert(values.end(), {remark.text, remark.by.osUser, remark.by.databaseLogin, remark.at});
    return values;
}

Remark readRemark(const Row& row) {
    return {row.text(0), {row.text(1), row.text(2)}, row.moment(3)};
}

QString explainedState(Group group, const QString& facts) {
    return fill("%1 %2", codeOf(group), facts);
}

template <class Take>
void freezeRows(const Reconciliation& review, const Take& take) {
    const ReviewRows& rows = *review.allRows;
    const auto groups = namesOf(Group{});
    std::string frozen;
    const auto add = [&](std::string_view field) {
        std::ranges::replace_copy_if(
            field, std::back_inserter(frozen), [](char c) { return c == rowEnd || c == fieldEnd; }, ' ');
        frozen += fieldEnd;
    };
    std::map<Currency, std::string> codes;
    for (const ReviewEntry& entry : rows.entries) {
        const Money amount = rows.amountOf(entry);
        if (!codes.contains(amount.currency)) {
            codes[amount.currency] = amount.currency.code().toStdString();
        }
        frozen.clear();
        add(groups.at(static_cast<std::size_t>(entry.group)).code);
        add(codes[amount.currency]);
        for (const std::int64_t minor :
             {amount.minor, rows.partOf(entry, Measure::Fees).value_or(Money()).minor,
              entry.detail().refundedMinor, entry.detail().lostMinor}) {
            add(std::to_string(minor));
        }
        add(entry.order == ReviewEntry::noOrder ? "" : rows.records.orders.records[entry.order].id.view());
        add(rows.keyOf(entry));
        take(std::string_view(frozen));
    }
    for (const Payout& payout : review.settlements.payouts) {
        const Settlement& settlement = payout.settlement;
        frozen.clear();
        add(payoutCode);
        add(settlement.paidOut.currency.code().toStdString());
        for (const Money money :
             {settlement.paidOut, settlement.fees, settlement.deductions, payout.ofPeriod}) {
            add(std::to_string(money.minor));
        }
        add(settlement.status.toStdString());
        add(fill("payout %1", settlement.id).toStdString());
        add(std::to_string(payout.gross.minor));
        add(std::to_string(payout.problems.size()));
        take(std::string_view(frozen));
    }
}

template <class Take>
void readFrozenRows(const Workspace& workspace, std::int64_t signOff, const Take& take) {
    workspace.connection().query(
        workspace.sql("SELECT frozen FROM @sign_off_rows WHERE sign_off_id = ? ORDER BY part"), {signOff},
        [&](const Row& row) {
            const QByteArray part = qUncompress(row.blob(0));
            if (part.isEmpty()) {
                throw Failure(FailureKind::Invalid, "The snapshot of this period's sign-off is damaged. "
                                                    "Restore the workspace from a backup.");
            }
            for (qsizetype start = 0, end = 0; (end = part.indexOf(rowEnd, start)) >= 0; start = end + 1) {
                take(std::string_view(part.constData() + start, end - start));
            }
        });
}

/// The row's key, and its state in words.
std::pair<QString, QString> thaw(std::string_view frozen) {
    const QStringList fields = toText(frozen).split(QLatin1Char(fieldEnd));
    const Currency currency = Currency::parse(fields.value(CurrencyCode).toStdString()).value_or(Currency());
    const auto money = [&](int field) { return Money{fields.value(field).toLongLong(), currency}; };
    if (frozen.starts_with(payoutCode)) {
        const std::int64_t problems = fields.value(ProblemCount).toLongLong();
        return {fields.value(Key),
                fill("%1 (%2) from charges of %3, fees %4, deductions %5, %6 for this period%7",
                     money(Amount), fields.value(Status), money(PayoutGross), money(Fees), money(Deductions),
                     money(OfPeriod), problems == 0 ? QString() : ", " + counted(problems, "problem"))};
    }
    QStringList words{labelOf(fromCode<Group>(fields.value(GroupCode)).value_or(Group::NotChecked)),
                      toText(money(Amount))};
    for (const auto& [field, pattern] : {std::pair(Fees, "fee %1"), std::pair(Refunded, "%1 refunded"),
                                         std::pair(Lost, "%1 lost in disputes")}) {
        if (money(field).minor != 0) {
            words.append(fill(pattern, money(field)));
        }
    }
    if (!fields.value(TiedOrder).isEmpty()) {
        words.append(fill("for order %1", fields.value(TiedOrder)));
    }
    return {fields.value(Key), words.join(", ")};
}

QByteArray freezeTotals(const std::vector<CurrencyTotals>& totals) {
    QJsonArray frozen;
    for (const CurrencyTotals& total : totals) {
        QJsonObject fields{{"currency", total.currency.code()},
                           {"charges", qint64{total.charges}},
                           {"fulfilled_orders", qint64{total.fulfilledOrders}}};
        for (const auto& [name, measure] : frozenMeasures) {
            fields[name] = qint64{(total.*measure).minor};
        }
        frozen.append(fields);
    }
    return QJsonDocument(frozen).toJson(QJsonDocument::Compact);
}

std::vector<CurrencyTotals> thawTotals(const QByteArray& frozen) {
    return pluck(QJsonDocument::fromJson(frozen).array(), [](const QJsonValue& fields) {
        CurrencyTotals total{
            .currency = Currency::parse(fields["currency"].toString().toStdString()).value_or(Currency()),
            .charges = fields["charges"].toInteger(),
            .fulfilledOrders = fields["fulfilled_orders"].toInteger()};
        for (const auto& [name, measure] : frozenMeasures) {
            total.*measure = {fields[name].toInteger(), total.currency};
        }
        return total;
    });
}

std::vector<std::pair<std::int64_t, SignOff>> latestSignOffs(const Workspace& workspace) {
    return workspace.connection().rows(
        workspace.sql(fill(
            "SELECT %1, id, first_day, last_day, totals FROM @sign_offs AS this WHERE id = (SELECT id FROM "
            "@sign_offs WHERE first_day = this.first_day AND last_day = this.last_day ORDER BY made_at DESC, "
            "id DESC "
            "LIMIT 1) ORDER BY last_day DESC, first_day DESC",
            remarkColumns)),
        {}, [](const Row& row) {
            return std::pair(row.integer(4), SignOff{QDate::fromString(row.text(5), Qt::ISODate),
                                                     QDate::fromString(row.text(6), Qt::ISODate),
                                                     readRemark(row), thawTotals(row.blob(7))});
        });
}

std::optional<std::pair<std::int64_t, SignOff>> latestSignOff(const Workspace& workspace, QDate first,
                                                              QDate last) {
    for (const auto& stored : latestSignOffs(workspace)) {
        if (stored.second.firstDay == first && stored.second.lastDay == last) {
            return stored;
        }
    }
    return std::nullopt;
}

std::int64_t insertSignOff(const Workspace& workspace, const SignOff& signOff) {
    std::int64_t id = 0;
    workspace.connection().execute(
        workspace.sql(fill("INSERT INTO @sign_offs (first_day, last_day, totals, %1) "
                           "VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
                           remarkColumns)),
        withRemark({signOff.firstDay.toString(Qt::ISODate), signOff.lastDay.toString(Qt::ISODate),
                    freezeTotals(signOff.totals)},
                   signOff.remark),
        [&](const Row& row) { id = row.integer(0); });
    return id;
}

void insertPart(const Workspace& workspace, std::int64_t signOff, std::int64_t number,
                const QByteArray& frozen) {
    workspace.connection().execute(
        workspace.sql("INSERT INTO @sign_off_rows (sign_off_id, part, frozen) VALUES (?, ?, ?)"),
        {signOff, number, frozen});
}

} // namespace

void storeExplanation(const Workspace& workspace, const ReviewRow& row, const Remark& remark) {
    upsert(workspace, "explanations", "row_key", fill("row_key, row_group, %1", remarkColumns),
           {withRemark({row.key, explainedState(row.group, row.facts)}, remark)});
}

void applyExplanations(const Workspace& workspace, ReviewRows& rows) {
    std::map<std::string, std::pair<QString, Remark>> remarks;
    workspace.connection().query(
        workspace.sql(fill("SELECT %1, row_key, row_group FROM @explanations", remarkColumns)), {},
        [&](const Row& row) { remarks[std::string(row.view(4))] = {row.text(5), readRemark(row)}; });
    for (ReviewEntry& entry : rows.entries) {
        const auto found = entry.group == Group::Matched || remarks.empty() ? remarks.end()
                                                                            : remarks.find(rows.keyOf(entry));
        if (found == remarks.end()) {
            continue;
        }
        // One that was stored without facts speaks of the group alone.
        if (const auto& [explained, remark] = found->second;
            explained == codeOf(entry.group) ||
            explained == explainedState(entry.group, rows.factsOf(entry))) {
            entry.editDetail().explanation = std::make_unique<Remark>(remark);
        }
    }
}

std::size_t digestOf(const Reconciliation& review) {
    std::size_t digest = 0;
    freezeRows(review, [&](std::string_view row) { digest += std::hash<std::string_view>()(row); });
    return digest;
}

void storeSignOff(const Workspace& workspace, const Reconciliation& review) {
    const std::int64_t id = insertSignOff(workspace, *review.signOff);
    QByteArray part;
    int number = 0;
    const auto flush = [&] { insertPart(workspace, id, ++number, qCompress(std::exchange(part, {}), 1)); };
    freezeRows(review, [&](std::string_view row) {
        part.append(QByteArrayView(row)).append(rowEnd);
        if (part.size() >= partBytes) {
            flush();
        }
    });
    if (!part.isEmpty()) {
        flush();
    }
}

std::vector<SignOff> storedSignOffs(const Workspace& workspace) {
    return pluck(latestSignOffs(workspace), [](const auto& stored) { return stored.second; });
}

std::optional<SignOff> compareWithSignOff(const Workspace& workspace, const Reconciliation& review) {
    const auto stored = latestSignOff(workspace, review.request.firstDay, review.request.lastDay);
    if (!stored) {
        return std::nullopt;
    }
    const std::int64_t id = stored->first;
    SignOff signOff = stored->second;
    const std::hash<std::string_view> hash;
    boost::unordered_flat_set<std::size_t> unmatched;
    readFrozenRows(workspace, id, [&](std::string_view row) {
        // A payout that could not be read has not gone.
        if (!row.starts_with(payoutCode) || !review.settlements.isNotChecked()) {
            unmatched.insert(hash(row));
        }
    });

    boost::unordered_flat_set<std::size_t> changedKeys;
    std::map<QString, RowChange> listed;
    const auto note = [&](std::string_view row, QString RowChange::* side) {
        const auto [key, state] = thaw(row);
        changedKeys.insert(qHash(key));
        if (listed.size() < mostChangesListed || listed.contains(key)) {
            listed.try_emplace(key, RowChange{key, subjectOfKey(key)}).first->second.*side = state;
        }
    };
    freezeRows(review, [&](std::string_view row) {
        if (unmatched.erase(hash(row)) == 0) {
            note(row, &RowChange::after);
        }
    });
    if (!unmatched.empty()) {
        readFrozenRows(workspace, id, [&](std::string_view row) {
            if (unmatched.contains(hash(row))) {
                note(row, &RowChange::before);
            }
        });
    }
    signOff.changeCount = std::ssize(changedKeys);
    std::ranges::copy(listed | std::views::values, std::back_inserter(signOff.changes));
    return signOff;
}

} // namespace chargeonce
