#pragma once

#include "models/core/money.h"
#include "models/files/sheet_reader.h"

namespace chargeonce {

enum class ExportColumn {
    Reference,
    Id,
    Date,
    PaidAt,
    Amount,
    Requested,
    Fees,
    Currency,
    Status,
    Email,
    Name,
    Channel,
    CardType,
    GatewayResponse,
};
constexpr auto namesOf(ExportColumn /*tag*/) {
    using enum ExportColumn;
    // A code lists the headings that are understood, as keywords, the dashboard's own first.
    return std::to_array<EnumName<ExportColumn>>({
        {Reference, "reference transactionreference paystackreference", "Reference"},
        {Id, "transactionid id", "Transaction ID"},
        {Date, "transactiondate createdat date", "Transaction Date"},
        {PaidAt, "paidat datepaid", "Paid At"},
        {Amount, "amountpaid amount", "Amount Paid"},
        {Requested, "requestedamount", "Requested Amount"},
        {Fees, "paystackfees paystackfee fees fee", "Paystack Fees"},
        {Currency, "currency", "Currency"},
        {Status, "status transactionstatus", "Status"},
        {Email, "customeremail email", "Customer (email)"},
        {Name, "customerfullname customername", "Customer (fullname)"},
        {Channel, "channel", "Channel"},
        {CardType, "cardtype", "Card Type"},
        {GatewayResponse, "gatewayresponse", "Gateway Response"},
    });
}

/// Where in a file the transactions are, and which column holds what.
struct ExportLayout {
    Sheet sheet;
    SheetRow header;
    std::array<std::optional<std::size_t>, namesOf(ExportColumn{}).size()> positions;
    std::optional<Currency> currency; ///< From a heading such as "Amount Paid (NGN)".
    QStringList unreadSheets;         ///< Later ones that hold transactions too.

    std::vector<std::int64_t> titleRows; ///< Those above the header that are neither blank nor a transaction.

    bool has(ExportColumn column) const { return positions.at(static_cast<std::size_t>(column)).has_value(); }
    /// Blank where the file has no such column.
    const SheetCell& cell(const SheetRow& row, ExportColumn column) const;
    /// Calls `visit` with each row but the header, the titles and the blank ones, until it returns false.
    void forEachRow(const std::function<bool(const SheetRow&)>& visit) const;
};

/// Tells a workbook from text by its content, and takes the first table that has the columns needed.
ExportLayout findExportLayout(const QString& path, const Cancellation& cancellation);

} // namespace chargeonce
