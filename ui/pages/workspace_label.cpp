#include "ui/pages/workspace_label.h"

#include "models/jobs/shop_watch.h"
#include "models/profile/default_workspace.h"
#include "ui/widgets/labels.h"

namespace chargeonce {

QLabel* makeWorkspaceLabel(ShopWatch& watch) {
    QLabel* label = makeParagraph({}, TextStyle::Caption);
    const auto update = [&watch, label] { label->setText(describeWorkspace(watch.profile())); };
    // The first read may find that an earlier file is the workspace.
    QObject::connect(&watch, &ShopWatch::statusChanged, label, [&watch, label, update] {
        update();
        if (watch.totals()) {
            watch.disconnect(label);
        }
    });
    update();
    return label;
}

} // namespace chargeonce
