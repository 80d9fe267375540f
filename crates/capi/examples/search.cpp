// Chooses between a linear and a binary search, for each length of table.
//
//   c++ -std=c++17 -O2 search.cpp $(pkg-config --cflags --libs trimtab)

#include <algorithm>
#include <iostream>
#include <numeric>
#include <trimtab.hpp>
#include <vector>

static const auto search = trimtab::choice("search").variants("method", {"linear", "binary"});

static long count_known(const std::vector<int> &table, const std::vector<int> &keys) {
    auto scope = search.begin({table.size()});
    scope.set_work(static_cast<double>(keys.size()));
    const bool is_linear = scope.index("method") == 0;
    return std::count_if(keys.begin(), keys.end(), [&](int key) {
        return is_linear ? std::find(table.begin(), table.end(), key) != table.end()
                         : std::binary_search(table.begin(), table.end(), key);
    });
}

int main() {
    std::vector<int> keys(200);
    std::iota(keys.begin(), keys.end(), -100);
    for (size_t length : {4u, 100000u}) {
        std::vector<int> table(length);
        std::iota(table.begin(), table.end(), 0);
        long known = 0;
        for (int batch = 0; batch < 100; batch++) known += count_known(table, keys);
        std::cout << "length=" << length << " known=" << known << " best: " << search.best({length}).str() << '\n';
    }
}
