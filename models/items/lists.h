#pragma once

#include "models/findings/alert_store.h"
#include "models/items/paged_table_model.h"
#include "models/keys/reference_keys.h"
#include "models/webhooks/inbox_record.h"

namespace chargeonce {

// The columns of each list, and the reader that fills them. A row's record is the type named.

/// `Alert`.
std::vector<TableColumn> alertColumns();
PageReader alertReader(const AlertFilter& filter);
QString alertKey(AlertId id);

/// `Order`.
std::vector<TableColumn> orderColumns();
PageReader orderReader(const OrderFilter& filter);

/// `Marker`.
std::vector<TableColumn> markerColumns();
PageReader markerReader(const QString& search);

/// `InboxEvent`.
std::vector<TableColumn> inboxColumns();
PageReader inboxReader(const InboxFilter& filter);

/// `KeyRecord`.
std::vector<TableColumn> keyColumns();
PageReader keyReader(const KeyFilter& filter);

/// `ReferenceKey`.
std::vector<TableColumn> referenceKeyColumns();
PageReader referenceKeyReader(const ReferenceKeyFilter& filter);

} // namespace chargeonce
