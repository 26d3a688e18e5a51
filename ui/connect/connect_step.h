#pragma once

#include "models/connect/shop_probe.h"
#include "models/jobs/job_pool.h"
#include "ui/connect/form_parts.h"

namespace chargeonce {

/// The profile that the steps build together.
struct ConnectDraft {
    Setup setup;
    bool isNew = true;
    QStringList tables;
    bool hasColumns = false; ///< False until columns are chosen for this database.
    /// The mapping for which statuses and a unit were last chosen. They hold while their columns do.
    std::optional<OrdersMapping> reviewed;
    JobPool pool{3};
};

/// One screen of the connect flow.
class ConnectStep : public QWidget {
    Q_OBJECT

public:
    /// Called each time the step comes into view.
    virtual void enter() {}
    /// Writes the step into the draft and emits `completed`, or shows in place why it cannot.
    virtual void submit() = 0;
    /// Drops work under way, whose answers would be about a draft that has moved on.
    virtual void leave() {}

signals:
    void completed();

protected:
    ConnectStep(ConnectDraft& draft, int width, const QString& title, const QString& lead);

    ConnectDraft& draft() { return m_draft; }
    Profile& profile() { return m_draft.setup.profile; }
    QVBoxLayout* body() const { return m_body; }
    /// Sits under the title.
    Banner* problem() const { return m_problem; }
    /// Shows why the step cannot go on, and scrolls to it.
    void refuse(const QString& title, const QString& detail, Tone tone = Tone::Danger);

    /// Runs `work(ShopProbe&)` on the draft as it is now, off the GUI thread.
    template <class Work, class Done>
    Job probe(const Work& work, const Done& done) {
        const auto onThread = [setup = m_draft.setup, work](JobContext& context) {
            ShopProbe shop(setup, context.cancellation);
            return std::invoke(work, shop);
        };
        return m_draft.pool.run(this, onThread, done);
    }

private:
    ConnectDraft& m_draft;
    QVBoxLayout* m_body;
    Banner* m_problem;
};

} // namespace chargeonce
