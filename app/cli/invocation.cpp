#include "app/cli/invocation.h"

#include "models/lookup/verification.h"
#include "models/paystack/sync.h"
#include "models/profile/default_workspace.h"
#include "models/profile/keychain.h"
#include "models/profile/profile_file.h"
#include "models/workspace/orders_schema.h"

#include <QDir>

namespace chargeonce::cli {
namespace {

QString readStandardInput() {
    constexpr qint64 mostBytes = 1'000'000;
    QFile input;
    input.open(stdin, QFile::ReadOnly);
    const QByteArray bytes = input.read(mostBytes + 1);
    if (bytes.size() > mostBytes) {
        rejectUsage("Standard input holds over 1 MB. Give it only references, one a line.");
    }
    return QString::fromUtf8(bytes);
}

} // namespace

void rejectUsage(const QString& problem) {
    throw Failure(FailureKind::Invalid, problem);
}

std::vector<Reference> Invocation::references() const {
    return references(mostVerifiedReferences);
}

std::vector<Reference> Invocation::references(std::int64_t limit) const {
    QStringList pasted = m_arguments;
    if (pasted.removeAll("-") > 0) {
        pasted.append(readStandardInput());
    }
    std::vector<Reference> references = splitReferences(pasted.join('\n'), limit);
    if (references.empty()) {
        rejectUsage("No reference was given. Name one or more, or use - to read them from standard input.");
    }
    return references;
}

QString Invocation::reason() const {
    if (value("reason").trimmed().isEmpty()) {
        rejectUsage("This change needs a reason for the audit log. Add --reason \"why\".");
    }
    return value("reason");
}

int Invocation::limit() const {
    const int limit = value("limit").toInt();
    if (limit < 1 || limit > 100'000) {
        rejectUsage("--limit takes a number from 1 to 100000.");
    }
    return limit;
}

std::optional<QDate> Invocation::day(const QString& option) const {
    if (!has(option)) {
        return std::nullopt;
    }
    const QDate date = QDate::fromString(value(option), "yyyy-MM-dd");
    if (!date.isValid() || date.year() < 2000) {
        rejectUsage(fill("--%1 takes a day from the year 2000 on, written like 2027-01-31, not \"%2\".",
                         option, value(option)));
    }
    return date;
}

std::optional<Period> Invocation::period() {
    const std::optional<QDate> first = day("from");
    const std::optional<QDate> last = day("to");
    if (!first && !last) {
        return std::nullopt;
    }
    const QDate today = toDateTime(currentTime(), zone()).date();
    const QDate end = last.value_or(today);
    if (first > today) {
        rejectUsage("--from is in the future. Choose today or an earlier day.");
    }
    if (first > end) {
        rejectUsage("--from is after --to. Swap them.");
    }
    Period days = daysBetween(first.value_or(end), end, zone());
    if (!first) {
        days.from = defaultSyncPeriod(std::min(days.to, currentTime())).from;
    }
    return days;
}

Session& Invocation::session() {
    if (!m_session) {
        if (value("profile").isEmpty()) {
            rejectUsage("No profile was given. Add --profile FILE; `chargeonce-cli demo` prints one to try.");
        }
        const Profile profile = loadProfile(value("profile"));
        m_session.emplace(Setup{.profile = profile, .credentials = loadCredentials(profile)});
        learnOrdersSchema(profile, m_session->setup().credentials, m_session->cancellation());
        if (usesDefaultWorkspace(profile) && !QFile::exists(defaultWorkspacePath(profile))) {
            m_missingWorkspace = profile.workspaceLocation();
        }
    }
    return *m_session;
}

void Invocation::reloadProfile() {
    Setup setup = session().setup();
    setup.profile = loadProfile(setup.profile.path);
    m_session.emplace(std::move(setup));
}

void Invocation::nameWorkspace(Report& report) {
    if (!m_session || std::exchange(m_hasNamedWorkspace, true)) {
        return;
    }
    const Profile& profile = m_session->profile();
    const DatabaseUrl url = profile.workspaceLocation();
    const QFileInfo file(url.database);
    if (url.dialect == Dialect::Sqlite && !file.exists()) {
        return;
    }
    report.json["workspace"] = url.place();
    report.text.gap();
    report.text.line(describeWorkspace(profile));
    if (url == m_missingWorkspace && file.dir().entryList({"*.db"}, QDir::Files).size() > 1) {
        report.text.line(
            "It is new. If another file in that folder served this shop, `adopt FILE` adds its history.");
    }
}

Progress Invocation::progress() {
    return [this](const QString& activity) { m_progressLine.show(activity); };
}

} // namespace chargeonce::cli
