#pragma once

#include "models/profile/profile.h"
#include "ui/widgets/badge.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"

namespace chargeonce {

/// `field` under its accessible name, with `help` below.
QWidget* labelled(QWidget* field, const QString& help = {});

QLineEdit* makeSecretField(const QString& accessibleName, const QString& name,
                           const QString& placeholder = {});
/// A pasted key often brings white space with it; a password may really have some.
Secret keyIn(const QLineEdit* field);
Secret passwordIn(const QLineEdit* field);
void showSecret(QLineEdit* field, const Secret& secret);

/// A choice that stays narrow however long its entries are, and lets the wheel scroll the page.
QComboBox* makeFormChoice(const QString& accessibleName, const QString& name);
QComboBox* makeZoneChoice(const QString& accessibleName, const QString& name, const QTimeZone& zone);
QTimeZone zoneIn(const QComboBox* choice);

void showMode(Badge* badge, Mode mode);

/// Fills `page` with a scrolling canvas, and gives the centred column on it.
QVBoxLayout* makeCentredPage(QWidget* page, int maxWidth, Qt::Alignment vertical = Qt::AlignTop);

} // namespace chargeonce
