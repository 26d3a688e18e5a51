#pragma once

#include "tests/support/default_shop.h"

#include <QProcessEnvironment>

namespace chargeonce::test {

void print(const QString& what, const QString& figure);
double milliseconds(const std::function<void()>& work);
/// Gives `work` a new random number for each run.
QString percentiles(int runs, const std::function<void(std::uint64_t)>& work);

/// The environment with the shop's secrets.
QProcessEnvironment environmentFor(const DefaultShop& shop);
/// The time and peak memory of a program, as GNU time reports them.
QString timed(const DefaultShop& shop, const QStringList& command);
QString timedCli(const DefaultShop& shop, const QStringList& arguments);

} // namespace chargeonce::test
