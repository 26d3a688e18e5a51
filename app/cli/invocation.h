#pragma once

#include "app/cli/report.h"
#include "models/core/progress.h"
#include "models/session/session.h"

#include <QCommandLineParser>

namespace chargeonce::cli {

/// What a command was given, checked as it is asked for. Anything wrong is an `Invalid` failure.
class Invocation {
public:
    Invocation(const QCommandLineParser& options, QStringList arguments)
        : m_options(options), m_arguments(std::move(arguments)) {}

    /// The words after the command's name.
    const QStringList& arguments() const { return m_arguments; }
    bool has(const QString& option) const { return m_options.isSet(option); }
    QString value(const QString& option) const { return m_options.value(option); }
    QStringList values(const QString& option) const { return m_options.values(option); }

    /// The arguments as a list of references; "-" stands for those on standard input.
    std::vector<Reference> references() const;
    std::vector<Reference> references(std::int64_t limit) const;
    QString reason() const;
    int limit() const;
    /// Empty if neither --from nor --to was given.
    std::optional<Period> period();

    /// Loads the profile and its secrets on first use.
    Session& session();
    const QTimeZone& zone() { return session().profile().timezone; }
    Progress progress();
    /// For a command that has changed the profile. It ends the session.
    void reloadProfile();
    /// Says which workspace the command read, if any, and only the first time it is called.
    void nameWorkspace(Report& report);

private:
    std::optional<QDate> day(const QString& option) const;

    const QCommandLineParser& m_options;
    QStringList m_arguments;
    std::optional<Session> m_session;
    std::optional<DatabaseUrl> m_missingWorkspace; ///< A default one that did not exist at the start.
    bool m_hasNamedWorkspace = false;
    ProgressLine m_progressLine;
};

[[noreturn]] void rejectUsage(const QString& problem);

/// The value whose code an option names.
template <class Enum>
Enum chosen(const QString& option, const QString& code) {
    if (const auto value = fromCode<Enum>(code)) {
        return *value;
    }
    QStringList codes;
    for (const auto& name : namesOf(Enum{})) {
        codes.append(name.code);
    }
    rejectUsage(fill("--%1 takes one of %2, not \"%3\".", option, codes.join(", "), code));
}

} // namespace chargeonce::cli
