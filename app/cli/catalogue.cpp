#include "app/cli/catalogue.h"

#include "app/cli/reconcile_commands.h"
#include "models/core/collections.h"

#include <QRegularExpression>

namespace chargeonce::cli {
namespace {

constexpr qsizetype any = std::numeric_limits<qsizetype>::max();

void describeOptions(const Command& command, Printout& text) {
    std::vector<QStringList> rows;
    for (const QCommandLineOption& option : options()) {
        if (const QString name = option.names().constLast(); command.takes(name)) {
            rows.push_back({fill("--%1 %2", name, option.valueName()), option.description()});
        }
    }
    text.table({{}, {}}, rows, 2);
}

std::vector<Command> supportCommands() {
    return {
        {"scan",
         "[--from DAY] [--to DAY] [--offline]",
         0,
         0,
         "Sync, then list the open findings, worst first",
         {"Exits 1 if there are findings, and 3 if Paystack, the shop or the key store could not be read."},
         runScan},
        {"lookup",
         "TEXT [--offline]",
         1,
         any,
         "Answer \"was this customer charged twice?\"",
         {"TEXT is a reference, an order id, an e-mail address, a transaction id,",
          "or a card's last four digits with an amount, as in: lookup 4081 5,000"},
         runLookup},
        {"verify",
         "REFERENCE...",
         1,
         any,
         "Show Paystack's record beside the order",
         {"With - it reads the references from standard input. Exits 1 unless all of them agree."},
         runVerify},
        {"refund",
         "REFERENCE --reason TEXT [--yes] [--confirm-amount AMOUNT] [--confirm-reference REFERENCE]",
         1,
         1,
         "Return a surplus charge to the customer",
         {"It never changes an order, and never returns a charge that an open or fulfilled order needs.",
          "Running it again is safe: a second refund of the charge collides at Paystack."},
         runRefund},
        {"alert show",
         "ID",
         1,
         1,
         "Show an alert with its charges, orders and history",
         {"`scan` lists the ids."},
         runAlertShow},
        {"alert acknowledge", "ID", 1, 1, "Mark an alert as seen; it stays open", {}, runAlertAcknowledge},
        {"alert dismiss",
         "ID --reason TEXT",
         1,
         1,
         "Hide an alert until there is new evidence",
         {},
         runAlertDismiss},
        {"alert reopen", "ID", 1, 1, "Bring a dismissed alert back", {}, runAlertReopen},
        {"alert note", "ID TEXT", 2, any, "Add a note to an alert", {}, runAlertNote},
        {"alert confirm-delivery",
         "ID --reason TEXT",
         1,
         1,
         "Record that a repaired order was delivered by hand",
         {},
         runAlertConfirmDelivery}};
}

std::vector<Command> checkCommands() {
    const QString statuses =
        "Test mode only. Exits 1 on a flaw, and 3 if a needed step could not be checked.";
    const QString headers = "Headers may also be put in CHARGEONCE_CHECK_HEADERS, one a line.";
    return {{"check webhook",
             "--reference REFERENCE [--url URL] [--wait TIME] [--junit FILE]",
             0,
             0,
             "Test a webhook handler with forged, underpaid and repeated events",
             {"Needs a paid test charge whose order is open; the order ends up fulfilled.", statuses},
             runCheckWebhook},
            {"check keys",
             "--url URL [--body FILE] [--other-body FILE] [--headers FILE] [--key-life TIME] [--junit FILE]",
             0,
             0,
             "Test an endpoint's Idempotency-Key handling, races included",
             {"Posts about 110 requests, of which a sound endpoint runs about 10.", headers, statuses},
             runCheckKeys},
            {"check checkout",
             "--url URL [--order ID] [--body FILE] [--headers FILE] [--junit FILE]",
             0,
             0,
             "Test that a double click on Pay opens one checkout",
             {"Without --body, it posts an open order's id, amount and address with a gateway token.",
              headers, statuses},
             runCheckCheckout},
            {"check schema",
             "[--key-life TIME] [--junit FILE]",
             0,
             0,
             "Look for missing indexes, changing references and short-lived keys",
             {"Changes nothing.", statuses},
             runCheckSchema}};
}

std::vector<Command> recoveryCommands() {
    return {{"fulfill",
             "(REFERENCE... | --from DAY [--to DAY] | --alerts KIND) [--rate N] [--out FILE] --reason TEXT "
             "[--yes] [--confirm-reference REFERENCE]",
             0,
             any,
             "Verify charges, then fulfill their orders under the row lock",
             {"Needs writable = true in the profile. An order that is already fulfilled is left alone.",
              "More than one reference makes a run, which Ctrl+C pauses. With - it reads standard input."},
             runFulfill},
            {"replay",
             "(REFERENCE... | --from DAY [--to DAY] [--event TYPE] | --alerts KIND) [--sign] [--rate N] "
             "[--out FILE] --reason TEXT [--yes] [--confirm-reference REFERENCE]",
             0,
             any,
             "Send paid orders' webhooks to the shop again",
             {"Paystack resends them where it can; otherwise they are signed here.",
              "A replay has worked only if the order is fulfilled 5 s later.",
              "More than one reference makes a run, which Ctrl+C pauses. With - it reads standard input.",
              "--from and --to also take a time, like \"2027-01-31 09:15\"."},
             runReplay},
            {"outages",
             "[--from DAY] [--to DAY]",
             0,
             0,
             "Find when the shop did not accept Paystack's webhooks",
             {"By default the last week. Exits 1 if Paystack's record has any that failed."},
             runOutages},
            {"run list", "[--limit N]", 0, 0, "List bulk replays and re-runs, newest first", {}, runRunList},
            {"run show", "ID [--out FILE]", 1, 1, "Show a run's results, in groups", {}, runRunShow},
            {"run resume",
             "ID [--out FILE]",
             1,
             1,
             "Carry on with a run that was paused, stopped or cut off",
             {"No finished item is repeated."},
             runRunResume},
            {"run pause", "ID", 1, 1, "Pause a run, wherever it is running", {}, runRunPause},
            {"run cancel", "ID", 1, 1, "End a run for good", {}, runRunCancel}};
}

std::vector<Command> operatorCommands() {
    return {
        {"keys list",
         "[--state STATE] [--route ROUTE] [--search TEXT] [--limit N]",
         0,
         0,
         "List idempotency keys, newest first",
         {"For a shop with no guarded traffic, its Paystack references are listed as the keys."},
         runKeysList},
        {"keys release",
         "METHOD PATH KEY --reason TEXT [--yes]",
         3,
         3,
         "Let a stuck or failed key run again",
         {"Its first request may have had effects, so check in the shop first.",
          "A completed key, or one whose request may still be running, is refused."},
         runKeysRelease},
        {"keys purge",
         "",
         0,
         0,
         "Delete expired keys and old counters",
         {"A running gateway does this by itself."},
         runKeysPurge},
        {"audit",
         "[--search TEXT] [--action ACTION] [--from DAY] [--to DAY] [--unknown] [--limit N | --out FILE]",
         0,
         0,
         "List who changed what, and why, newest first",
         {},
         runAudit},
        {"sync",
         "[--from DAY] [--to DAY]",
         0,
         0,
         "Copy Paystack's charges, refunds and disputes",
         {"By default the last 35 days. A sync that is interrupted carries on where it stopped."},
         runSync},
        {"install",
         "",
         0,
         0,
         "Create or upgrade ChargeOnce's tables in the shop's database",
         {"Moves alerts and audit history there for the team to share, and records that in the profile.",
          "Needs writable = true, and PostgreSQL or SQLite. The shop's own tables are not altered."},
         runInstall},
        {"adopt",
         "FILE --reason TEXT [--yes]",
         1,
         1,
         "Add the history in another workspace file to this shop's",
         {"For a shop whose database or orders table has a new address or name. The file is left in place."},
         runAdopt},
        {"serve",
         "",
         0,
         0,
         "Run the gateway: idempotency keys, checkout, webhooks and deliveries",
         {"Listens on the profile's gateway.listen and guards gateway.upstream. It logs to standard error.",
          "SIGTERM or Ctrl+C stops it once the requests under way are answered."},
         runServe},
        {"demo",
         "[--trouble KIND]... [--no-gateway]",
         0,
         0,
         "Run a simulated shop and Paystack to try the other commands on",
         {"Needs no profile, account or network. Ctrl+C stops it and removes its files."},
         runDemo}};
}

} // namespace

bool Command::takes(const QString& option) const {
    return QStringList{"profile", "json", "h", "help", "version"}.contains(option) ||
           usage.contains(QRegularExpression("--" + option + "\\b"));
}

const std::vector<Command>& commands() {
    static const std::vector<Command> all = [] {
        auto listed = supportCommands();
        append(listed, checkCommands());
        append(listed, recoveryCommands());
        append(listed, reconcileCommands());
        append(listed, operatorCommands());
        return listed;
    }();
    return all;
}

const QList<QCommandLineOption>& options() {
    static const QList<QCommandLineOption> all{
        {"from", "The first day, like 2027-01-31, in the profile's time zone", "DAY"},
        {"to", "The last day, included; by default today", "DAY"},
        {"offline", "Use the stored copy of Paystack's records; the shop is still read"},
        {"reason", "Why, for the audit log", "TEXT"},
        {"yes", "Make the change; without it there is only a preview"},
        {"alerts", "The open alerts of this kind, such as paid_not_fulfilled", "KIND"},
        {"event", "An event type, or \"all\"; by default charge.success", "TYPE"},
        {"sign", "Sign the webhooks here, even where Paystack could resend them"},
        {"rate", "At most this many items a second; by default 10", "N", "10"},
        {"out", "Write the result to this file; its extension chooses the format", "FILE"},
        {"file", "A CSV or XLSX export from Paystack's dashboard, in place of Paystack's list", "FILE"},
        {"group", "List this group's rows, such as matched or timing", "GROUP"},
        {"confirm-amount", "The amount returned, like 5,000.00; needed in live mode", "AMOUNT"},
        {"confirm-reference", "The reference again; needed where the change rests on your judgement",
         "REFERENCE"},
        {"action", "Only this action, like refund, fulfill, replay or dismiss", "ACTION"},
        {"unknown", "Only the rows whose outcome is not known"},
        {"state", "pending, completed, failed or expired", "STATE"},
        {"route", "Only this method and path, like \"POST /orders\"", "ROUTE"},
        {"search", "Only the rows that match", "TEXT"},
        {"limit", "At most this many rows; by default 50", "N", "50"},
        {"reference", "A paid test charge whose order is open", "REFERENCE"},
        {"url", "The endpoint to test; for a webhook, by default webhooks.endpoint", "URL"},
        {"order", "An open order; by default the newest that has had no checkout", "ID"},
        {"body", "A file with the body to post", "FILE"},
        {"other-body", "A file with another valid body; by default one number is changed", "FILE"},
        {"headers", "A file of \"Name: value\" lines, such as a login", "FILE"},
        {"key-life", "How long the shop keeps a key, like 30s or 94h; by default the profile's", "TIME"},
        {"wait", "How long an event may take to change its order; by default 5s", "TIME"},
        {"junit", "Also write the result to this file, as JUnit XML", "FILE"},
        {"no-gateway", "Send the demo's trade past its gateway"},
        {"trouble", "double_click, lost_webhook, crash_after_marker or retry_storm", "KIND"},
        {"profile", "The shop's profile", "FILE"},
        {"json", "Print one JSON object"},
        {QStringList{"h", "help"}, "Show help; after a command, its own"},
        {"version", "Show the version"}};
    return all;
}

void describeCommands(const QString& group, Printout& text) {
    text.line("Usage: chargeonce-cli --profile FILE [--json] COMMAND");
    std::vector<QStringList> rows;
    for (const Command& command : commands()) {
        if (command.name.startsWith(group)) {
            rows.push_back({command.name, command.summary});
        }
    }
    text.table({{}, {}}, rows, 2);
    describeOptions({}, text);
    text.line("Secrets come from PAYSTACK_SECRET_KEY and CHARGEONCE_DB_PASSWORD, or else from the keychain.");
    text.line("Exit status: 0 clean or done; 1 findings or a refusal; 2 bad usage or profile;");
    text.line("3 a source could not be reached, or an outcome is unknown.");
}

void describeCommand(const Command& command, Printout& text) {
    text.line(fill("Usage: chargeonce-cli %1 %2", command.name, command.usage).trimmed());
    text.gap();
    text.line(command.summary + '.');
    for (const QString& detail : command.details) {
        text.line(detail);
    }
    describeOptions(command, text);
}

} // namespace chargeonce::cli
