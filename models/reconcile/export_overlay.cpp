#include "models/reconcile/export_overlay.h"

#include "models/core/collections.h"
#include "models/reconcile/export_zone.h"
#include "models/session/session.h"

namespace chargeonce {
namespace {

constexpr std::size_t probeBatch = 4000;

class Overlay {
public:
    Overlay(Session& session, bool isCopyFresh, ChargeTable& charges)
        : m_session(session), m_charges(charges), m_isCopyFresh(isCopyFresh),
          m_hasCopy(session.charges().latestRevision() > 0) {}

    void take(ExportedCharge row) {
        if (placeOf(row) || (!m_hasCopy && !row.charge.reference.isEmpty())) {
            place(row);
            return;
        }
        m_unknown.push_back(std::move(row));
        if (m_unknown.size() == probeBatch) {
            flush();
        }
    }

    /// Looks for the rows that the table lacks in the rest of our copy, and among the shop's markers.
    void flush() {
        nameFromMarkers();
        std::vector<TransactionId> ids;
        std::vector<Reference> references;
        for (const ExportedCharge& row : m_unknown) {
            if (row.hasId) {
                ids.push_back(row.charge.id);
            }
            if (!row.charge.reference.isEmpty()) {
                references.push_back(row.charge.reference);
            }
        }
        if (m_hasCopy) {
            auto stored = m_session.charges().byId(ids);
            append(stored, m_session.charges().byReference(references));
            std::ranges::for_each(stored, [this](const Charge& charge) { m_charges.add(charge); });
        }
        for (const ExportedCharge& row : std::exchange(m_unknown, {})) {
            place(row);
        }
    }

private:
    std::optional<RecordIndex> placeOf(const ExportedCharge& row) const {
        return m_charges.find(row.hasId ? std::optional(row.charge.id) : std::nullopt, row.charge.reference);
    }

    void nameFromMarkers() {
        std::vector<Charge> nameless;
        for (const ExportedCharge& row : m_unknown) {
            if (row.charge.reference.isEmpty()) {
                nameless.push_back({.id = row.charge.id, .reference = standInReference(row.charge.id)});
            }
        }
        std::multimap<QString, Marker> markers;
        for (const Marker& marker : m_session.mirror().markersFor(nameless)) {
            markers.emplace(marker.eventId, marker);
        }
        for (ExportedCharge& row : m_unknown) {
            const auto [first, last] = markers.equal_range(toText(row.charge.id));
            for (auto each = first; each != last && row.charge.reference.isEmpty(); ++each) {
                if (isRecorded({.id = row.charge.id, .reference = standInReference(row.charge.id)},
                               {each->second})) {
                    row.charge.reference = each->second.reference;
                }
            }
        }
    }

    void place(const ExportedCharge& row) {
        const auto known = placeOf(row);
        if (!known) {
            ChargeRecord& added = m_charges.records[m_charges.add(row.charge)];
            added.hasId = row.hasId;
            added.isStored = false;
            added.isInFile = true;
            noteReversal(row.charge, added);
        } else if (!m_charges.records[*known].isInFile) {
            merge(row.charge, *known);
        } else if (row.charge.tookMoney()) {
            throw Failure(FailureKind::Invalid,
                          fill("Row %1 is the charge %2, which another row of the file lists under another "
                               "id or reference. Export the transactions again.",
                               row.row, m_charges.chargeAt(*known).reference));
        }
    }

    /// A partial refund is "reversed" too, so the file's word for it does not say how much went back.
    void noteReversal(const Charge& listed, ChargeRecord& record) {
        if (listed.tookMoney() && listed.status != u"success") {
            record.status = m_charges.texts.keep(std::string_view("reversal-pending"));
            record.isReversedByFile = true;
        }
    }

    void merge(const Charge& listed, RecordIndex index) {
        const Charge stored = m_charges.chargeAt(index);
        ChargeRecord& record = m_charges.records[index];
        record.isInFile = true;
        if (!listed.tookMoney()) {
            // A payment never becomes unpaid, so even an old copy contradicts this.
            if (stored.tookMoney()) {
                m_charges.extras[index].disagreement =
                    fill("The file has it as \"%1\", and Paystack as paid.", listed.status);
            }
            return;
        }
        const bool isReversalNews =
            listed.status != u"success" &&
            (!stored.tookMoney() || (stored.status == u"success" && stored.returned().minor == 0));
        QString disagreement;
        if (!stored.tookMoney()) {
            disagreement = m_isCopyFresh
                               ? fill("The file has it as paid, and Paystack as \"%1\".", stored.status)
                               : QString();
            record.status = m_charges.texts.keep(listed.status);
            noteReversal(listed, record);
            record.happenedAt = listed.happenedAt();
        } else if (listed.amount != stored.amount) {
            disagreement = fill("The file says %1, and Paystack %2.", listed.amount, stored.amount);
        } else if (listed.feesMinor && record.hasFees && *listed.feesMinor != record.feesMinor) {
            const Currency currency = stored.amount.currency;
            disagreement = fill("The file gives a fee of %1, and Paystack %2.",
                                Money{*listed.feesMinor, currency}, Money{record.feesMinor, currency});
        }
        if (isReversalNews && !m_isCopyFresh) {
            noteReversal(listed, record);
        } else if (isReversalNews && stored.tookMoney()) {
            disagreement = fill("%1 The file has it as \"%2\", and Paystack has returned nothing.",
                                disagreement, listed.status)
                               .trimmed();
        }
        if (listed.amount != stored.amount) {
            record.amount = listed.amount;
            record.requestedMinor = 0;
        }
        if (listed.feesMinor && (record.hasFees || *listed.feesMinor != 0)) {
            record.feesMinor = *listed.feesMinor;
            record.hasFees = true;
        }
        if (!disagreement.isEmpty()) {
            m_charges.extras[index].disagreement = disagreement;
        }
    }

    Session& m_session;
    ChargeTable& m_charges;
    bool m_isCopyFresh;
    bool m_hasCopy;
    std::vector<ExportedCharge> m_unknown;
};

} // namespace

ExportSummary overlayExport(Session& session, const QString& path, bool isCopyFresh, ChargeTable& charges,
                            const Progress& progress) {
    const auto [zone, zoneNote] = findExportZone(session, path);
    Overlay overlay(session, isCopyFresh, charges);
    ExportSummary summary = readDashboardExport(
        {path, zone, session.profile().orders.defaultCurrency},
        [&](ExportedCharge row) { overlay.take(std::move(row)); }, session.cancellation(), progress);
    overlay.flush();
    summary.notes.prepend(zoneNote);
    return summary;
}

} // namespace chargeonce
