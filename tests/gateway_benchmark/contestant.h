#pragma once

#include "models/session/session.h"

#include <QProcess>
#include <QTemporaryDir>

namespace chargeonce::test {

/// A server under test, in a process of its own. It is listening once it is made, and logs to a file.
class Contestant {
public:
    /// `chargeonce-cli serve`, after `install` if the profile is writable.
    explicit Contestant(Setup setup);
    /// One of the Node scripts in the folder that CHARGEONCE_PEERS names.
    Contestant(const QString& script, const std::map<QString, QString>& variables);
    ~Contestant();
    Q_DISABLE_COPY_MOVE(Contestant)

    static bool hasPeers() { return qEnvironmentVariableIsSet("CHARGEONCE_PEERS"); }

    const QUrl& url() const { return m_url; }
    /// Of all its threads so far.
    double cpuSeconds() const;

private:
    void start(const QString& program, const QStringList& arguments,
               const std::map<QString, QString>& variables);
    void awaitListening();
    [[noreturn]] void failToStart() const;

    QTemporaryDir m_folder;
    QUrl m_url;
    QProcess m_process;
};

/// One round of one contestant.
struct Score {
    double perSecond = 0;
    double cpuMicroseconds = 0; ///< In the contestant's own process, for each request.
};

/// Prints the median round of each. The peer may have none.
void report(const QString& work, std::vector<Score> ours, std::vector<Score> peer);
void report(const QString& work, const QString& figures);

/// Each runs those of its cases whose names start with `wanted`.
void benchmarkKeys(const QString& wanted);
void benchmarkWebhooks(const QString& wanted);

} // namespace chargeonce::test
