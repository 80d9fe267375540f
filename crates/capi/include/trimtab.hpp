// Named choices for C++17: a program's own parameters and code variants, tuned as it runs. See trimtab.h for details.

#ifndef TRIMTAB_HPP
#define TRIMTAB_HPP

#include "trimtab.h"

#include <exception>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace trimtab {

// What every failure throws.
class error : public std::runtime_error {
public:
    explicit error(trimtab_status status) : std::runtime_error(trimtab_last_error()), status_(status) {}
    trimtab_status status() const noexcept { return status_; }

private:
    trimtab_status status_;
};

namespace detail {
inline void check(trimtab_status status) {
    if (status != TRIMTAB_OK) throw error(status);
}
}  // namespace detail

// A number or a text that may change what is fastest.
class feature {
public:
    template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
    feature(Number number) noexcept : raw_(trimtab_number(static_cast<double>(number))) {}
    feature(const char *text) noexcept : raw_(trimtab_text(text)) {}
    feature(const std::string &text) noexcept : feature(text.c_str()) {}

private:
    friend class config;
    trimtab_feature raw_;
};

// One value for each parameter. It must not outlive its choice.
class config {
public:
    // The position of a value among those declared, from zero. This is how to read variants.
    size_t index(const char *name) const { return get(trimtab_get_index, name); }
    int64_t integer(const char *name) const { return get(trimtab_get_integer, name); }
    double real(const char *name) const { return get(trimtab_get_real, name); }

    // All the values, in the form that choice::pin takes.
    std::string str() const {
        size_t length = 0;
        detail::check(trimtab_describe(&raw_, nullptr, 0, &length));
        std::string text(length, '\0');
        detail::check(trimtab_describe(&raw_, text.data(), length + 1, nullptr));
        return text;
    }

private:
    friend class choice;
    friend class scope;

    config(decltype(trimtab_begin) *fill, trimtab_choice *choice, std::initializer_list<feature> features) {
        trimtab_feature raw[TRIMTAB_MAX_FEATURES];
        size_t count = 0;
        for (const feature &each : features) {
            if (count < TRIMTAB_MAX_FEATURES) raw[count++] = each.raw_;
        }
        // The library refuses too many features before it reads any.
        detail::check(fill(choice, count ? raw : nullptr, features.size(), &raw_));
    }

    template <class Value>
    Value get(trimtab_status (*getter)(const trimtab_scope *, const char *, Value *), const char *name) const {
        Value value{};
        detail::check(getter(&raw_, name, &value));
        return value;
    }

    trimtab_scope raw_;
};

// A config that is timed until it is destroyed. It is not counted if an exception destroys it.
class scope : public config {
public:
    scope(const scope &) = delete;
    scope &operator=(const scope &) = delete;
    scope(scope &&other) noexcept : config(other), exceptions_(other.exceptions_), is_open_(other.is_open_) {
        other.is_open_ = false;
        other.raw_ = {};
    }
    ~scope() {
        if (is_open_) (std::uncaught_exceptions() > exceptions_ ? trimtab_cancel : trimtab_end)(&raw_);
    }

    // Divides the cost by an amount of work.
    void set_work(double amount) { detail::check(trimtab_set_work(&raw_, amount)); }

    // Ends the scope with a cost in place of its time.
    void report(double cost) {
        is_open_ = false;
        detail::check(trimtab_report(&raw_, cost));
    }

    // Ends the scope without counting it.
    void cancel() {
        is_open_ = false;
        detail::check(trimtab_cancel(&raw_));
    }

private:
    friend class choice;
    scope(trimtab_choice *choice, std::initializer_list<feature> features) : config(trimtab_begin, choice, features) {}

    int exceptions_ = std::uncaught_exceptions();
    bool is_open_ = true;
};

// Named parameters that are tuned together. Any number of threads may use one at once.
class choice {
public:
    explicit choice(const char *name) {
        trimtab_choice *raw = nullptr;
        detail::check(trimtab_new(name, &raw));
        raw_.reset(raw);
    }

    // Each of these adds a parameter. They chain on a temporary; for a named choice, write c = std::move(c).range(...).
    [[nodiscard]] choice variants(const char *name, const std::vector<const char *> &variants) && {
        return added(trimtab_add_variants(raw_.get(), name, variants.data(), variants.size()));
    }
    [[nodiscard]] choice integers(const char *name, const std::vector<int64_t> &values) && {
        return added(trimtab_add_integers(raw_.get(), name, values.data(), values.size()));
    }
    [[nodiscard]] choice reals(const char *name, const std::vector<double> &values) && {
        return added(trimtab_add_reals(raw_.get(), name, values.data(), values.size()));
    }
    [[nodiscard]] choice range(const char *name, int64_t first, int64_t last, int64_t step = 1) && {
        return added(trimtab_add_range(raw_.get(), name, first, last, step));
    }

    // Picks values for a context, and starts timing.
    [[nodiscard]] scope begin(std::initializer_list<feature> features = {}) const { return {raw_.get(), features}; }

    // The best values so far for a context.
    config best(std::initializer_list<feature> features = {}) const { return {trimtab_best, raw_.get(), features}; }

    // Holds the parameters in `settings`, such as "order=ikj,tile=64". "" frees them all.
    void pin(const std::string &settings) const { detail::check(trimtab_pin(raw_.get(), settings.c_str())); }

private:
    choice added(trimtab_status status) {
        detail::check(status);
        return std::move(*this);
    }

    std::unique_ptr<trimtab_choice, decltype(&trimtab_free)> raw_{nullptr, trimtab_free};
};

}  // namespace trimtab

#endif  // TRIMTAB_HPP
