#include "models/reconcile/clusters.h"

#include "models/domain/rules.h"

#include <boost/pending/disjoint_sets.hpp>

#include <future>

namespace chargeonce {
namespace {

/// Small enough for a batch's records to stay in the processor's cache while the rules run.
constexpr std::size_t recordsPerBatch = 256;

using Pairs = std::vector<std::pair<RecordIndex, RecordIndex>>;

/// Joins each charge to an earlier one that has the same `identifier`, unless that identifies nobody. The
/// rules compare one customer's charges, however far apart they are.
Pairs samePayerPairs(const PeriodRecords& records, PooledText ChargeRecord::* identifier,
                     const Matcher* matcher) {
    boost::unordered_flat_map<std::string_view, RecordIndex, std::hash<std::string_view>> firsts;
    Pairs pairs;
    for (RecordIndex index = 0; const ChargeRecord& charge : records.charges.records) {
        const PooledText own = charge.*identifier;
        const auto [first, isFirst] = firsts.try_emplace(own.view(), index);
        if (!isFirst && !own.isEmpty() && !records.sharedIdentifiers.contains(own.text()) &&
            (matcher == nullptr || matcher->identifiesCustomer(Email(own.text())))) {
            pairs.emplace_back(index, first->second);
        }
        ++index;
    }
    return pairs;
}

} // namespace

std::vector<RecordBatch> splitIntoBatches(const PeriodRecords& records, const std::vector<Link>& links,
                                          const Matcher& matcher) {
    const ChargeTable& charges = records.charges;
    auto byCard = std::async(std::launch::async, samePayerPairs, std::cref(records),
                             &ChargeRecord::cardSignature, nullptr);
    // The orders are numbered after the charges.
    const std::size_t firstOrder = charges.records.size();
    const std::size_t count = firstOrder + records.orders.records.size();
    boost::disjoint_sets_with_storage<> clusters(count);
    for (const auto& [charge, other] : samePayerPairs(records, &ChargeRecord::email, &matcher)) {
        clusters.union_set(std::size_t{charge}, std::size_t{other});
    }
    for (const auto& [charge, other] : byCard.get()) {
        clusters.union_set(std::size_t{charge}, std::size_t{other});
    }
    for (const Link& link : links) {
        clusters.union_set(std::size_t{link.charge}, firstOrder + link.order);
    }

    // A cluster goes where its first record would have gone alone.
    constexpr RecordIndex unplaced = std::numeric_limits<RecordIndex>::max();
    std::vector<RecordIndex> batchOf(count, unplaced);
    std::vector<RecordBatch> batches((count / recordsPerBatch) + 1);
    for (std::size_t record = 0; record < count; ++record) {
        RecordIndex& batch = batchOf[clusters.find_set(record)];
        batch = batch == unplaced ? static_cast<RecordIndex>(record / recordsPerBatch) : batch;
        if (record < firstOrder) {
            batches[batch].charges.push_back(static_cast<RecordIndex>(record));
        } else {
            batches[batch].orders.push_back(static_cast<RecordIndex>(record - firstOrder));
        }
    }
    return batches;
}

} // namespace chargeonce
