#pragma once

#include "models/domain/evidence.h"
#include "models/domain/payer.h"
#include "models/lookup/current_orders.h"
#include "models/lookup/search_text.h"

namespace chargeonce {

class Session;

/// An address with more records than this is shared by many people, such as a till's.
constexpr std::size_t mostCustomerRecords = mostChargesOfOnePayer;

/// What the shop and our copy of Paystack hold for a search.
struct CustomerRecords {
    Evidence matches;             ///< What the text itself names.
    std::vector<Email> customers; ///< Whose those are.
    std::vector<Email> emails;    ///< Every address of the one customer; none if there are several.
    Evidence evidence;            ///< All that is theirs.
    /// Charges under other addresses that name an unpaid order of theirs, or fit one and are on their card.
    std::vector<Charge> claims;
};

/// Whatever was paid with the same cards, under any address.
std::vector<TransactionId> chargesOnCardsOf(Session& session, const std::vector<Charge>& charges);

CustomerRecords readCustomerRecords(Session& session, CurrentOrders& orders, const SearchText& search);

} // namespace chargeonce
