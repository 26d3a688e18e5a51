#pragma once

#include "models/profile/profile.h"
#include "models/storage/connection.h"

namespace chargeonce {

/// Our own tables, on SQLite or PostgreSQL, through a connection that someone else owns.
/// Each store wraps one of these, and writes SQL that both databases accept.
class Workspace {
public:
    explicit Workspace(Connection& connection) : m_connection(connection) {}

    Connection& connection() const { return m_connection; }
    /// Turns each "@name" into the table's real name: `chargeonce.name` or `chargeonce_name`.
    QString sql(const QString& statement) const;

    /// Keeps the rows in which one of the columns holds `text`, in any case. Blank text keeps all.
    void addSearch(Connection::Listing& listing, const QStringList& columns, const QString& text) const;

    /// Creates the tables or brings them up to date, and refuses a workspace of the other mode or of a
    /// later release.
    void prepare(Mode mode) const;
    bool exists() const;
    /// Differs between any two workspaces, also two made at one place.
    QString identity() const;

    std::optional<QString> setting(const QString& name) const;
    void setSetting(const QString& name, const QString& value) const;
    /// Raises a named counter and gives its new value. Inside a transaction it also makes other writers
    /// of that counter wait, so the numbers are committed in order.
    std::int64_t nextNumber(const QString& counter, std::int64_t step = 1) const;
    std::int64_t currentNumber(const QString& counter) const;

private:
    Connection& m_connection;
};

} // namespace chargeonce
