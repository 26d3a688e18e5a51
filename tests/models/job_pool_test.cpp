#include "models/jobs/job_pool.h"
#include "tests/support/suite.h"

#include <QThread>

using namespace chargeonce;

class JobPoolTest : public QObject {
    Q_OBJECT

    static void waitForCancel(JobContext& context) {
        context.progress("waiting");
        context.cancellation.sleep(1h);
    }

private slots:
    void worksElsewhereAndAnswersHere() {
        JobPool pool;
        std::optional<QThread*> worker;
        pool.run(
            this, [](JobContext&) { return std::make_unique<QThread*>(QThread::currentThread()); },
            [&](Result<std::unique_ptr<QThread*>> result) {
                QCOMPARE(QThread::currentThread(), thread());
                worker = **result;
            });
        QTRY_VERIFY(worker);
        QVERIFY(*worker != thread());
    }

    void reportsProgressAndCancels() {
        JobPool pool;
        std::optional<FailureKind> ending;
        Job job;
        job = pool.run(
            this, waitForCancel, [&](const Result<void>& result) { ending = result.error().kind(); },
            [&](const QString&) { job.cancel(); });
        QTRY_VERIFY(ending == FailureKind::Cancelled);
        QVERIFY(!job.isRunning());
    }

    void dropsAnswersThatNobodyWaitsFor() {
        JobPool pool;
        QStringList answers;
        const auto answer = [&](const QString& name) {
            return [&answers, name](const Result<void>&) { answers.append(name); };
        };
        auto owner = std::make_unique<QObject>();
        pool.run(owner.get(), waitForCancel, answer("orphan"), [&](const QString&) { owner.reset(); });
        LatestJob latest;
        latest = pool.run(this, waitForCancel, answer("older"));
        latest = pool.run(this, [](JobContext&) {}, answer("newest"));
        QTRY_COMPARE(answers, QStringList{"newest"});
    }

    void closingInterruptsWhatRuns() {
        bool hasStarted = false;
        bool hasAnswered = false;
        {
            JobPool pool;
            pool.run(
                this, waitForCancel, [&](const Result<void>&) { hasAnswered = true; },
                [&](const QString&) { hasStarted = true; });
            QTRY_VERIFY(hasStarted);
        }
        QCoreApplication::processEvents();
        QVERIFY(!hasAnswered);
    }
};

CHARGEONCE_SUITE(JobPoolTest)
#include "job_pool_test.moc"
