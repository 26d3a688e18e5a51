#include "models/reconcile/clusters.h"

#include "models/domain/rules.h"

#include <boost/container_hash/hash.hpp>
#include <boost/pending/disjoint_sets.hpp>

#include <future>

namespace chargeonce {
namespace {

/// Small enough for a batch's records to stay in the processor's cache while the rules run.
constexpr std::size_t recordsPerBatch = 256;

using Pairs = std::vector<std::pair<RecordIndex, RecordIndex>>;

/// Neighbours in time among the charges of one amount and one `customer`.
Pairs nearPairs(const ChargeTable& charges, PooledText ChargeRecord::* customer) {
    std::vector<std::tuple<std::size_t, Moment, RecordIndex>> sorted;
    sorted.reserve(charges.records.size());
    RecordIndex index = 0;
    for (const ChargeRecord& charge : charges.records) {
        if (!(charge.*customer).isEmpty()) {
            std::size_t likeness = std::hash<std::string_view>()((charge.*customer).view());
            boost::hash_combine(likeness, charge.amount.minor);
            sorted.emplace_back(likeness, charge.createdAt, index);
        }
        ++index;
    }
    std::ranges::sort(sorted);
    Pairs pairs;
    for (std::size_t later = 1; later < sorted.size(); ++later) {
        const auto& [likeness, time, charge] = sorted[later];
        const auto& [otherLikeness, otherTime, other] = sorted[later - 1];
        if (likeness == otherLikeness && time - otherTime <= duplicateWindow) {
            pairs.emplace_back(charge, other);
        }
    }
    return pairs;
}

} // namespace

std::vector<RecordBatch> splitIntoBatches(const PeriodRecords& records, const std::vector<Link>& links,
                                          const Matcher& matcher) {
    const ChargeTable& charges = records.charges;
    auto byCard = std::async(std::launch::async, nearPairs, std::cref(charges), &ChargeRecord::cardSignature);
    // The orders are numbered after the charges.
    const std::size_t firstOrder = charges.records.size();
    const std::size_t count = firstOrder + records.orders.records.size();
    boost::disjoint_sets_with_storage<> clusters(count);
    for (const auto& [charge, other] : nearPairs(charges, &ChargeRecord::email)) {
        // A guest address would chain a whole month into one cluster.
        if (matcher.identifiesCustomer(Email(charges.records[charge].email.text()))) {
            clusters.union_set(std::size_t{charge}, std::size_t{other});
        }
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
