#pragma once

#include "app/cli/invocation.h"
#include "app/cli/report.h"
#include "models/fulfillment/repair_kind.h"

// Each fills in the report as it goes, so that what was done before a failure is still told.
namespace chargeonce::cli {

void runInstall(Invocation& call, Report& report);
void runAdopt(Invocation& call, Report& report);
void runSync(Invocation& call, Report& report);
void runScan(Invocation& call, Report& report);

void runLookup(Invocation& call, Report& report);
void runVerify(Invocation& call, Report& report);

/// What every command that changes something says before and after.
void announceMode(Invocation& call, Printout& text);
void explainPreview(const Invocation& call, Printout& text);

void runFulfill(Invocation& call, Report& report);
void runReplay(Invocation& call, Report& report);
/// What both do for more than one reference.
void repairInBulk(RepairKind kind, Invocation& call, Report& report);
void runRunList(Invocation& call, Report& report);
void runRunShow(Invocation& call, Report& report);
void runRunResume(Invocation& call, Report& report);
void runRunPause(Invocation& call, Report& report);
void runRunCancel(Invocation& call, Report& report);
void runOutages(Invocation& call, Report& report);

void runRefund(Invocation& call, Report& report);

void runAlertShow(Invocation& call, Report& report);
void runAlertAcknowledge(Invocation& call, Report& report);
void runAlertDismiss(Invocation& call, Report& report);
void runAlertReopen(Invocation& call, Report& report);
void runAlertNote(Invocation& call, Report& report);
void runAlertConfirmDelivery(Invocation& call, Report& report);

void runCheckWebhook(Invocation& call, Report& report);
void runCheckKeys(Invocation& call, Report& report);
void runCheckCheckout(Invocation& call, Report& report);
void runCheckSchema(Invocation& call, Report& report);

void runKeysList(Invocation& call, Report& report);
void runKeysRelease(Invocation& call, Report& report);
void runKeysPurge(Invocation& call, Report& report);
void runAudit(Invocation& call, Report& report);
void runServe(Invocation& call, Report& report);
void runDemo(Invocation& call, Report& report);

} // namespace chargeonce::cli
