// What the C++ wrapper adds: exceptions, moves, and scopes that end themselves.

#include <cassert>
#include <trimtab.hpp>

template <class Call>
static bool fails(trimtab_status status, const char *words, Call call) {
    try {
        call();
    } catch (const trimtab::error &error) {
        return error.status() == status && std::string(error.what()).find(words) != std::string::npos;
    }
    return false;
}

int main() {
    auto choice = trimtab::choice("c").integers("i", {1, 2}).reals("x", {0.5}).range("r", 3, 3);
    // Had its time counted, the value that throws would beat these costs of over an hour.
    for (int run = 0; run < 100; run++) {
        try {
            auto first = choice.begin({7, 2.5, true, "text", std::string("text")});
            auto scope = std::move(first);
            if (scope.integer("i") == 1) throw 0;
            scope.report(4e12);
        } catch (int) {
        }
    }
    const auto best = choice.best({7, 2.5, true, "text", "text"});
    assert(best.str() == "i=2,x=0.5,r=3" && best.real("x") == 0.5 && best.index("i") == 1);

    assert(fails(TRIMTAB_INVALID, "no values", [] { (void)trimtab::choice("c").variants("v", {}); }));
    assert(fails(TRIMTAB_INVALID, "no parameter `j`", [&] { choice.begin().integer("j"); }));
    assert(fails(TRIMTAB_INVALID, "17 features", [&] {
        choice.best({1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1});
    }));
    assert(fails(TRIMTAB_STATE, "not open", [&] {
        auto scope = choice.begin();
        scope.cancel();
        scope.report(1);
    }));
    choice.pin("i=1");
    assert(choice.begin().integer("i") == 1);
}
