#pragma once

#include "models/core/failure.h"

#include <QTest>

#include <functional>
#include <memory>

namespace chargeonce::test {

using SuiteFactory = std::function<std::unique_ptr<QObject>()>;

bool registerSuite(const char* sourceFile, SuiteFactory factory);

/// Runs the suite that the first argument names, away from the user's own files and keys.
int runSuite(QStringList arguments);

/// The failure that `work` throws. Throws in turn if there is none.
Failure failureOf(const std::function<void()>& work);

} // namespace chargeonce::test

/// Registers a Qt Test class under the name of its file.
#define CHARGEONCE_SUITE(Class)                                                                              \
    [[maybe_unused]] static const bool isRegistered =                                                        \
        chargeonce::test::registerSuite(__FILE__, [] { return std::make_unique<Class>(); });

#define VERIFY_CONTAINS(whole, part) QVERIFY2(QString(whole).contains(part), qPrintable(whole))
