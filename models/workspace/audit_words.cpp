#include "models/workspace/audit_words.h"

#include "models/keys/key_release.h"

#include <QHash>

namespace chargeonce {

QString actionTitle(const QString& action) {
    static const QHash<QString, QString> titles{{"acknowledge", "Acknowledged"},
                                                {"dismiss", "Dismissed"},
                                                {"reopen", "Reopened"},
                                                {"confirm_delivery", "Delivery confirmed"},
                                                {"retry_delivery", "Delivery retried"},
                                                {"retry_event", "Event retried"},
                                                {releaseAction, "Key released"},
                                                {"purge_keys", "Keys purged"},
                                                {"fulfill", "Fulfillment re-run"},
                                                {"replay", "Webhook replayed"},
                                                {"resend_event", "Event replayed"},
                                                {"workbench", "Test payload sent"},
                                                {"create_run", "Run created"},
                                                {"start_run", "Run started"},
                                                {"pause_run", "Run paused"},
                                                {"cancel_run", "Run cancelled"},
                                                {"explain", "Exception explained"},
                                                {"tie", "Tied by hand"},
                                                {"untie", "Tie undone"},
                                                {"sign_off", "Period signed off"},
                                                {"adopt", "Workspace adopted"},
                                                {"refund", "Refund requested"}};
    return titles.value(action, codeAsWords(action));
}

QString codeAsWords(const QString& code) {
    return code.left(1).toUpper() + code.mid(1).replace(u'_', u' ');
}

} // namespace chargeonce
