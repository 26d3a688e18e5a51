#include "ui/evidence/timeline_view.h"

#include "ui/theme/icons.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QPainter>

#include <set>

namespace chargeonce {
namespace {

constexpr std::size_t eventsAtATime = 40;

struct Mark {
    const char* icon;
    Tone tone;
};

Mark markOf(EventKind kind) {
    switch (kind) {
    case EventKind::Order:
        return {"orders", Tone::Neutral};
    case EventKind::Attempt:
        return {"card", Tone::Neutral};
    case EventKind::Payment:
        return {"card", Tone::Info};
    case EventKind::Webhook:
        return {"bolt", Tone::Neutral};
    case EventKind::Fulfillment:
        return {"check", Tone::Good};
    case EventKind::Refund:
        return {"undo", Tone::Warning};
    case EventKind::Dispute:
        return {"warning", Tone::Danger};
    case EventKind::Repair:
        break;
    }
    return {"refresh", Tone::Info};
}

class Rail : public QWidget {
public:
    static constexpr int size = 24;

    Rail(EventKind kind, bool goesOn) : m_mark(markOf(kind)), m_goesOn(goesOn) {
        setFixedWidth(size);
        setMinimumHeight(size);
        setAccessibleName(labelOf(kind));
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        if (m_goesOn) {
            painter.fillRect(size / 2 - 1, size, 2, height() - size, theme::color(Color::Border));
        }
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        painter.setBrush(theme::wash(m_mark.tone));
        painter.drawEllipse(0, 0, size, size);
        theme::icon(m_mark.icon, m_mark.tone).paint(&painter, QRect(0, 0, size, size).adjusted(5, 5, -5, -5));
    }

private:
    Mark m_mark;
    bool m_goesOn;
};

QWidget* makeEvent(const TimelineEvent& event, const QTimeZone& zone, bool namesReference, bool goesOn) {
    QHBoxLayout* heading = makeRow();
    heading->addWidget(makeParagraph(event.title, TextStyle::Strong), 1);
    if (event.amount) {
        heading->addWidget(makeLabel(toText(*event.amount)), 0, Qt::AlignTop);
    }
    QStringList caption{event.at ? localText(*event.at, zone) : "Time not recorded"};
    if (namesReference && !event.reference.isEmpty()) {
        caption.append(event.reference.text());
    }
    if (!event.detail.isEmpty()) {
        caption.append(event.detail);
    }
    QVBoxLayout* words = makeColumn(nullptr, 2);
    words->setContentsMargins(0, theme::tightGap, 0, goesOn ? theme::gap : 0);
    words->addLayout(heading);
    words->addWidget(makeParagraph(caption.join(" · "), TextStyle::Caption));

    auto* widget = new QWidget;
    QHBoxLayout* row = makeRow(widget, theme::wideGap);
    row->addWidget(new Rail(event.kind, goesOn));
    row->addLayout(words, 1);
    return widget;
}

} // namespace

QWidget* makeTimeline(const std::vector<TimelineEvent>& events, const QTimeZone& zone) {
    auto* timeline = new QWidget;
    timeline->setObjectName("timeline");
    QVBoxLayout* column = makeColumn(timeline, 0);
    QPushButton* earlier = makeButton({}, "earlierEvents", ButtonKind::Quiet);
    column->addWidget(earlier, 0, Qt::AlignLeft);

    std::set<Reference> references;
    for (const TimelineEvent& event : events) {
        references.insert(event.reference);
    }
    references.erase(Reference());
    const auto showEarlier = [=, hidden = std::make_shared<std::size_t>(events.size())] {
        for (std::size_t added = 0; added < eventsAtATime && *hidden > 0; ++added) {
            const bool goesOn = *hidden < events.size();
            column->insertWidget(1, makeEvent(events[--*hidden], zone, references.size() > 1, goesOn));
        }
        earlier->setText(fill("Show earlier events (%1)", *hidden));
        earlier->setVisible(*hidden > 0);
    };
    QObject::connect(earlier, &QPushButton::clicked, timeline, showEarlier);
    showEarlier();
    return timeline;
}

} // namespace chargeonce
