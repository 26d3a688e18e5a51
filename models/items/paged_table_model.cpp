#include "models/items/paged_table_model.h"

namespace chargeonce {

PagedTableModel::PagedTableModel(Workers& workers, std::vector<TableColumn> columns, QObject* parent)
    : KeyedTableModel(std::move(columns), workers.setup().profile.timezone, parent), m_workers(workers) {}

void PagedTableModel::setReader(PageReader reader) {
    m_reader = std::move(reader);
    m_failure.reset();
    rewind();
}

void PagedTableModel::rewind() {
    m_read.abandon();
    m_pages.clear();
    m_above.clear();
    refresh();
}

void PagedTableModel::refresh() {
    m_isRefreshDue = isReading();
    if (m_reader && !isReading()) {
        read(isLoaded() ? m_pages.front().start : Start(), std::max<std::size_t>(m_pages.size(), 1),
             [this](Pages pages) { replaceWindow(std::move(pages)); });
    }
}

void PagedTableModel::slideDown() {
    if (isReading() || !hasRowsBelow()) {
        return;
    }
    read(m_pages.back().page.next, 1, [this](Pages pages) {
        std::ranges::move(pages, std::back_inserter(m_pages));
        while (heldRows() > maxRows) {
            m_above.push_back(m_pages.front().start);
            m_pages.pop_front();
        }
    });
}

void PagedTableModel::slideUp() {
    if (isReading() || !hasRowsAbove()) {
        return;
    }
    // The whole window is read again: rows added above since would otherwise leave a gap in it.
    read(m_above.back(), m_pages.size() + 1, [this](Pages pages) {
        m_above.pop_back();
        replaceWindow(std::move(pages));
    });
}

void PagedTableModel::read(Start start, std::size_t pageCount, const std::function<void(Pages)>& take) {
    const auto readPages = [reader = m_reader, start, pageCount](Session& session) {
        Pages pages;
        Start next = start;
        do {
            session.cancellation().check();
            auto page = reader(session, {next, pageRows});
            if (!page) {
                return Pages();
            }
            pages.push_back({next, std::move(*page)});
            next = pages.back().page.next;
        } while (next && pages.size() < pageCount);
        return pages;
    };
    m_read = m_workers.run(Lane::Local, this, readPages, [this, take](Result<Pages> pages) {
        m_failure.reset();
        if (!pages) {
            m_failure = pages.error();
        } else if (pages->empty()) {
            m_pages.clear();
            m_above.clear();
        } else {
            take(std::move(*pages));
        }
        publish();
        if (m_isRefreshDue) {
            refresh();
        }
    });
}

void PagedTableModel::replaceWindow(Pages pages) {
    m_pages = std::move(pages);
    while (heldRows() > maxRows) {
        m_pages.pop_back();
    }
}

std::size_t PagedTableModel::heldRows() const {
    std::size_t count = 0;
    for (const HeldPage& held : m_pages) {
        count += held.page.rows.size();
    }
    return count;
}

void PagedTableModel::publish() {
    std::vector<TableRow> rows;
    for (const HeldPage& held : m_pages) {
        rows.insert(rows.end(), held.page.rows.begin(), held.page.rows.end());
    }
    setRows(std::move(rows));
}

} // namespace chargeonce
