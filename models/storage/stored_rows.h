#pragma once

#include "models/storage/connection.h"

namespace chargeonce {

/// Copies of a SQLite result's rows, to be handled after their statement has ended.
class StoredRows {
public:
    void add(const Row& row);
    void forEach(const RowHandler& onRow) const;
    void clear();

private:
    class StoredRow;
    struct Cell {
        std::size_t start;
        std::size_t size;
        bool isNull;
    };

    std::string m_bytes;
    std::vector<Cell> m_cells;
    int m_width = 0;
};

} // namespace chargeonce
