#include "models/reconcile/load_records.h"

#include "models/cases/case_loader.h"
#include "models/cases/stored_ties.h"
#include "models/core/collections.h"
#include "models/domain/rules.h"
#include "models/reconcile/late_payments.h"
#include "models/session/session.h"
#include "models/workspace/charge_rows.h"

namespace chargeonce {
namespace {

/// A charge that is paid within this of being initialised is found by when it was initialised. The others
/// have an index of their own, whose condition a query must repeat as it is written.
constexpr Duration promptly = 1h;
constexpr auto paidLate = "abs(paid_at - created_at) > 3600000000";
constexpr std::size_t probeBatch = 4000;

/// An order with no date is in the window if it is fulfilled: its charge may date it.
constexpr auto orderIsInWindow = "coalesce(coalesce(paid_at, created_at) >= ? AND "
                                 "coalesce(paid_at, created_at) < ?, state = ?)";

Period windowAround(Period period) {
    return {period.from - promptly, period.to + promptly};
}

/// Rows repeat their neighbours' status and currency, so each is converted only when it changes.
class RepeatedCells {
public:
    explicit RepeatedCells(TextPool& texts) : m_texts(texts) {}

    PooledText status(std::string_view cell) {
        return cell == m_status.view() ? m_status : m_status = m_texts.keep(cell);
    }
    Currency currency(std::string_view cell) {
        if (cell != m_code) {
            m_code = cell;
            m_currency = Currency::parse(cell).value_or(Currency());
        }
        return m_currency;
    }

private:
    TextPool& m_texts;
    PooledText m_status;
    std::string m_code;
    Currency m_currency;
};

TransactionId transactionIn(const Row& row, int column) {
    return TransactionId{static_cast<std::uint64_t>(row.integer(column))};
}

template <class Record>
void loadReturns(const Workspace& workspace, const char* table, const char* columns, ChargeTable& charges,
                 Record (*read)(const Row&), std::vector<Record> ChargeExtras::* list) {
    workspace.connection().query(workspace.sql(fill("SELECT %1 FROM @%2 ORDER BY id", columns, table)), {},
                                 [&](const Row& row) {
                                     if (const auto owner = charges.find(transactionIn(row, 1))) {
                                         (charges.extras[*owner].*list).push_back(read(row));
                                     }
                                 });
}

template <class Keep>
void scanOrders(Session& session, Period period, bool inWindow, OrderTable& orders, const Keep& keep) {
    const Period window = windowAround(period);
    RepeatedCells repeated(orders.texts);
    session.mirror().connection().query(
        fill("SELECT reference, id, email, status, amount, currency, coalesce(paid_at, created_at), state, "
             "nullif(stored_payment, reference), created_at "
             "FROM orders WHERE %1 %2",
             inWindow ? "" : "NOT", orderIsInWindow),
        {window.from, window.to, static_cast<int>(OrderState::Fulfilled)}, [&](const Row& row) {
            if (!keep(row)) {
                return;
            }
            const Currency currency = repeated.currency(row.view(5));
            orders.add(
                OrderRecord{.id = orders.texts.keep(row.view(1)),
                            .reference = orders.texts.keep(row.view(0)),
                            .email = orders.texts.keep(row.view(2)),
                            .status = repeated.status(row.view(3)),
                            .total = {currency == Currency() ? 0 : row.integer(4), currency},
                            .at = row.optionalMoment(6),
                            .state = static_cast<OrderState>(row.integer(7)),
                            .isOld = row.optionalMoment(9).value_or(period.from) < copiedFor(period).from,
                            .storedPayment = orders.texts.keep(row.view(8))});
        });
}

template <class T, class Work>
void inBatches(const std::vector<T>& values, const Work& work) {
    for (auto next = values.begin(); next != values.end();) {
        const auto end = next + std::min<std::ptrdiff_t>(probeBatch, values.end() - next);
        work(std::vector<T>(next, end));
        next = end;
    }
}

/// Follows references and names within the tables, and remembers those that lead out of them.
class Linker {
public:
    Linker(const PeriodRecords& records, const Matcher& matcher) : m_records(records), m_matcher(matcher) {}

    std::vector<Link> links;
    std::vector<Link> named; ///< Those of the links that rest on a name.
    std::vector<RecordIndex> ordersWithoutCharge;
    std::vector<std::pair<RecordIndex, OrderId>> namesWithoutOrder;

    /// Takes in the records that were added since it last ran.
    void catchUp() {
        m_isClaimed.resize(m_records.charges.records.size());
        for (const RecordIndex order : std::exchange(ordersWithoutCharge, {})) {
            followReference(order);
        }
        for (; m_orders < m_records.orders.records.size(); ++m_orders) {
            followReference(m_orders);
        }
        for (const auto& [charge, name] : std::exchange(namesWithoutOrder, {})) {
            followName(charge, name);
        }
        for (; m_charges < m_records.charges.records.size(); ++m_charges) {
            const ChargeExtras* extras = m_records.charges.extrasOf(m_charges);
            for (const OrderId& tied : {extras != nullptr ? extras->tiedByHand : OrderId(),
                                        OrderId(m_records.charges.records[m_charges].checkoutOrder.text())}) {
                if (!tied.isEmpty()) {
                    followName(m_charges, tied);
                }
            }
            // An order's reference comes before any name, so the patterns need not run for most charges.
            if (!m_isClaimed[m_charges]) {
                for (const OrderId& name : m_matcher.namedOrders(m_records.charges.chargeAt(m_charges))) {
                    followName(m_charges, name);
                }
            }
        }
    }

private:
    void followReference(RecordIndex order) {
        const OrderRecord& record = m_records.orders.records[order];
        bool lacksCharge = false;
        for (const PooledText reference : {record.reference, record.storedPayment}) {
            if (const auto charge =
                    reference.isEmpty() ? std::nullopt : m_records.charges.findReference(reference.view())) {
                m_isClaimed[*charge] = true;
                links.push_back({*charge, order});
            } else {
                lacksCharge = lacksCharge || !reference.isEmpty();
            }
        }
        if (lacksCharge) {
            ordersWithoutCharge.push_back(order);
        }
    }

    void followName(RecordIndex charge, const OrderId& name) {
        if (const auto order = m_records.orders.byId().find(name.text())) {
            links.push_back({charge, *order});
            named.push_back(links.back());
        } else {
            namesWithoutOrder.emplace_back(charge, name);
        }
    }

    const PeriodRecords& m_records;
    const Matcher& m_matcher;
    std::vector<bool> m_isClaimed;
    RecordIndex m_orders = 0;
    RecordIndex m_charges = 0;
};

/// The stored charges that lead into or out of the window, other than by an order's reference.
std::vector<TransactionId> chargesAtTheEdge(const Workspace& workspace, Period period,
                                            const PeriodRecords& records) {
    const Period window = windowAround(period);
    std::vector<TransactionId> ids;
    workspace.connection().query(
        workspace.sql(fill("SELECT id FROM @charges WHERE %1 AND paid_at >= ? AND paid_at < ? AND "
                           "(created_at < ? OR created_at >= ?)",
                           paidLate)),
        {period.from, period.to, window.from, window.to},
        [&](const Row& row) { ids.push_back(transactionIn(row, 0)); });
    // Charges outside may name an order that is here, or the same missing order as a charge that is here.
    std::string name;
    std::vector<TransactionId> outside;
    bool isNamedInside = false;
    const auto endName = [&] {
        if (!outside.empty() &&
            (records.orders.byId().find(std::string_view(name)) ||
             (isNamedInside && looksLikeOrderId(OrderId(toText(std::string_view(name))))))) {
            append(ids, outside);
        }
        outside.clear();
        isNamedInside = false;
    };
    workspace.connection().query(
        workspace.sql("SELECT charge_id, order_id FROM @named_orders ORDER BY order_id"), {},
        [&](const Row& row) {
            if (row.view(1) != name) {
                endName();
                name = row.view(1);
            }
            if (const TransactionId id = transactionIn(row, 0); records.charges.find(id)) {
                isNamedInside = true;
            } else {
                outside.push_back(id);
            }
        });
    endName();
    // These may have a twin just outside.
    for (const ChargeRecord& charge : records.charges.records) {
        const Duration reach = charge.hasInvoiceAction ? shortestRenewalGap : duplicateWindow;
        const bool isInner = Period{window.from + reach, window.to - reach}.contains(charge.createdAt);
        // Whether a plan's charge is a renewal depends on its customer's first payment.
        const bool needsHistory = charge.hasPlan && !charge.hasInvoiceAction;
        if (charge.isStored && (needsHistory || (window.contains(charge.createdAt) && !isInner))) {
            ids.push_back(charge.id);
        }
    }
    return ids;
}

/// Gives the orders whose payment by hand is not among the charges yet.
std::vector<OrderId> applyStoredTies(const StoredTies& ties, PeriodRecords& records) {
    // A checkout link's charge always names its order in its metadata.
    std::vector<RecordIndex> naming;
    for (RecordIndex index = 0; const ChargeRecord& charge : records.charges.records) {
        if (!charge.metadataOrderId.isEmpty() || !charge.isStored) {
            naming.push_back(index);
        }
        ++index;
    }
    inBatches(ties.hasCheckouts() ? naming : std::vector<RecordIndex>(),
              [&](const std::vector<RecordIndex>& batch) {
                  const auto references = pluck(batch, [&](RecordIndex index) {
                      return Reference(records.charges.records[index].reference.text());
                  });
                  for (const auto& [reference, order] : ties.checkoutOrdersOf(references)) {
                      records.charges.records[*records.charges.find(std::nullopt, reference)].checkoutOrder =
                          records.charges.texts.keep(order.text());
                  }
              });

    std::vector<OrderId> unpaired;
    for (const HandTie& tie : ties.byHand()) {
        if (const auto charge = records.charges.find(tie.transaction, tie.reference)) {
            records.charges.extras[*charge].tiedByHand = tie.order;
        } else if (records.orders.byId().find(tie.order.text())) {
            unpaired.push_back(tie.order);
        }
    }
    return unpaired;
}

/// Only an address or a card that several charges have, or that a tie may rest on, is worth asking about.
std::set<QString> sharedIdentifiersOf(Session& session, const PeriodRecords& records,
                                      const std::vector<Link>& named) {
    SharedIdentifiers shared;
    std::set<QString> inFile;
    boost::unordered_flat_map<std::string_view, std::int64_t, std::hash<std::string_view>> counts;
    const auto check = [&](PooledText ChargeRecord::* member, const auto& payerOf) {
        for (const ChargeRecord& charge : records.charges.records) {
            ++counts[(charge.*member).view()];
        }
        for (const Link& link : named) {
            std::int64_t& count = counts[(records.charges.records[link.charge].*member).view()];
            count = std::max<std::int64_t>(count, 2);
        }
        std::vector<QString> repeated;
        for (const auto& [identifier, count] : std::exchange(counts, {})) {
            if (count > 1 && !identifier.empty()) {
                repeated.push_back(toText(identifier));
            }
            // Our copy may lack a file's charges.
            if (count > mostChargesOfOnePayer) {
                inFile.insert(toText(identifier));
            }
        }
        inBatches(repeated, [&](const std::vector<QString>& batch) {
            shared.check(session.workspace(), payerOf(batch));
        });
    };
    for (const Link& link : named) {
        counts[records.orders.records[link.order].email.view()] = 2;
    }
    check(&ChargeRecord::email, [](const auto& batch) {
        return Payer{pluck(batch, [](const QString& each) { return Email(each); })};
    });
    check(&ChargeRecord::cardSignature, [](const auto& batch) { return Payer{.cards = batch}; });
    inFile.insert(shared.found().begin(), shared.found().end());
    return inFile;
}

} // namespace

void loadCharges(Session& session, Period period, ChargeTable& charges) {
    const Workspace workspace = session.workspace();
    const Period window = windowAround(period);
    RepeatedCells repeated(charges.texts);
    TextPool& texts = charges.texts;
    workspace.connection().query(
        workspace.sql(
            "SELECT id, reference, status, email, customer_name, card_signature, metadata_order_id, "
            "amount, currency, coalesce(requested, 0), fees, created_at, "
            "coalesce(paid_at, created_at), has_plan, "
            "coalesce(amount - coalesce(fees, 0) - merchant_share, 0), has_invoice_action, is_plan_hourly, "
            "is_offline FROM @charges "
            "WHERE took_money IN (0, 1) AND created_at >= ? AND created_at < ?"),
        {window.from, window.to}, [&](const Row& row) {
            const auto fees = row.optionalInteger(10);
            charges.add(ChargeRecord{.id = transactionIn(row, 0),
                                     .reference = texts.keep(row.view(1)),
                                     .status = repeated.status(row.view(2)),
                                     .email = texts.keep(row.view(3)),
                                     .customerName = texts.keep(row.view(4)),
                                     .cardSignature = texts.keep(row.view(5)),
                                     .metadataOrderId = texts.keep(row.view(6)),
                                     .amount = {row.integer(7), repeated.currency(row.view(8))},
                                     .requestedMinor = row.integer(9),
                                     .feesMinor = fees.value_or(0),
                                     .splitSharesMinor = row.integer(14),
                                     .createdAt = row.moment(11),
                                     .happenedAt = row.moment(12),
                                     .hasFees = fees.has_value(),
                                     .hasPlan = row.integer(13) != 0,
                                     .hasInvoiceAction = row.integer(15) != 0,
                                     .isPlanHourly = row.integer(16) != 0,
                                     .isOffline = row.integer(17) != 0});
        });
    loadReturns(workspace, "refunds", refundColumns, charges, readRefundRow, &ChargeExtras::refunds);
    loadReturns(workspace, "disputes", disputeColumns, charges, readDisputeRow, &ChargeExtras::disputes);
}

void loadOrders(Session& session, Period period, OrderTable& orders) {
    scanOrders(session, period, true, orders, [](const Row& /*row*/) { return true; });
}

std::vector<Link> loadLinkedRecords(Session& session, Period period, PeriodRecords& records) {
    // Reading past the other rows costs less than asking an index about each of a million references.
    scanOrders(session, period, false, records.orders, [&](const Row& row) {
        return (records.charges.findReference(row.view(0)) || records.charges.findReference(row.view(8))) &&
               !records.orders.byId().find(row.view(1));
    });
    std::vector<OrderId> orders = applyStoredTies(StoredTies(session, session.workspace()), records);
    std::vector<TransactionId> charges = chargesAtTheEdge(session.workspace(), period, records);
    Linker linker(records, session.matcher());
    linker.catchUp();
    inBatches(linker.ordersWithoutCharge, [&](const std::vector<RecordIndex>& batch) {
        std::vector<Reference> references;
        for (const RecordIndex order : batch) {
            const OrderRecord& record = records.orders.records[order];
            references.insert(references.end(),
                              {Reference(record.reference.text()), Reference(record.storedPayment.text())});
        }
        append(charges, pluck(session.charges().byReference(references), &Charge::id));
    });
    inBatches(linker.namesWithoutOrder, [&](const auto& batch) {
        const auto names = pluck(batch, [](const auto& name) { return name.second; });
        append(orders, pluck(session.mirror().ordersById(names), &Order::id));
    });

    // Few links cross the edge, so the alerts' own loader can follow those to their end.
    CaseLoader loader(session, OrdersFrom::Mirror);
    const auto gather = [&](const Subjects& subjects) {
        const Evidence evidence = loader.load({.subjects = subjects}).evidence;
        std::ranges::for_each(evidence.orders, [&](const Order& order) { records.orders.add(order); });
        std::ranges::for_each(evidence.charges, [&](const Charge& charge) { records.charges.add(charge); });
    };
    inBatches(distinct(std::move(charges)), [&](const auto& batch) { gather({.transactions = batch}); });
    inBatches(distinct(std::move(orders)), [&](const auto& batch) { gather({.orders = batch}); });
    linker.catchUp();
    records.sharedIdentifiers = sharedIdentifiersOf(session, records, linker.named);
    return std::move(linker.links);
}

} // namespace chargeonce
