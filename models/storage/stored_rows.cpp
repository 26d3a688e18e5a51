#include "models/storage/stored_rows.h"

namespace chargeonce {

class StoredRows::StoredRow final : public Row {
public:
    StoredRow(const StoredRows& rows, std::size_t firstCell)
        : m_rows(rows), m_cells(&rows.m_cells[firstCell]) {}

    int size() const override { return m_rows.m_width; }
    bool isNull(int column) const override { return m_cells[column].isNull; }
    std::string_view view(int column) const override {
        return {m_rows.m_bytes.data() + m_cells[column].start, m_cells[column].size};
    }

private:
    const StoredRows& m_rows;
    const Cell* m_cells;
};

void StoredRows::add(const Row& row) {
    m_width = row.size();
    for (int column = 0; column < m_width; ++column) {
        const std::string_view cell = row.view(column);
        m_cells.push_back({m_bytes.size(), cell.size(), cell.empty() && row.isNull(column)});
        m_bytes.append(cell);
    }
}

void StoredRows::forEach(const RowHandler& onRow) const {
    for (std::size_t first = 0; onRow && first < m_cells.size(); first += m_width) {
        onRow(StoredRow(*this, first));
    }
}

void StoredRows::clear() {
    m_bytes.clear();
    m_cells.clear();
}

} // namespace chargeonce
