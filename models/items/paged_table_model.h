#pragma once

#include "models/items/keyed_table_model.h"
#include "models/jobs/workers.h"

namespace chargeonce {

/// Runs on a worker. It gives nothing while its source is still being prepared.
using PageReader = std::function<std::optional<Page<TableRow>>(Session&, const PageRequest&)>;

/// A window of at most `maxRows` rows onto a list of any length. The window slides a page at a time, and
/// remembers only a cursor for each page that it has left above.
class PagedTableModel : public KeyedTableModel {
    Q_OBJECT

public:
    static constexpr int pageRows = 200;
    static constexpr int maxRows = 5 * pageRows;

    PagedTableModel(Workers& workers, std::vector<TableColumn> columns, QObject* parent = nullptr);

    /// Starts another list from its top. The old rows stay until the new ones come.
    void setReader(PageReader reader);
    /// Reads the window again, after any read that is under way.
    void refresh();
    void rewind();
    void slideDown();
    void slideUp();

    const PageReader& reader() const { return m_reader; }
    const Setup& setup() const { return m_workers.setup(); }
    bool hasRowsAbove() const { return !m_above.empty(); }
    bool hasRowsBelow() const { return !m_pages.empty() && m_pages.back().page.next; }
    /// A sparse filter can give an empty page with more below; reading on by itself could scan everything.
    bool endsWithEmptyPage() const { return !m_pages.empty() && m_pages.back().page.rows.empty(); }
    /// Whether the current reader has given rows, or said that there are none.
    bool isLoaded() const { return !m_pages.empty(); }
    bool isReading() const { return m_read.isRunning(); }
    /// Of the latest read. The rows are then those of the read before.
    const std::optional<Failure>& failure() const { return m_failure; }

private:
    using Start = std::optional<PageCursor>;

    struct HeldPage {
        Start start;
        Page<TableRow> page;
    };
    using Pages = std::deque<HeldPage>;

    void read(Start start, std::size_t pageCount, const std::function<void(Pages)>& take);
    void replaceWindow(Pages pages);
    std::size_t heldRows() const;
    void publish();

    Workers& m_workers;
    PageReader m_reader;
    Pages m_pages;
    std::vector<Start> m_above;
    LatestJob m_read;
    bool m_isRefreshDue = false;
    std::optional<Failure> m_failure;
};

} // namespace chargeonce
