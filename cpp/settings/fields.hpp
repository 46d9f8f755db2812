// Makes a Field for each type of setting. `Access` takes Settings and returns the member, which may
// be a std::optional.
#pragma once

#include "common/errors.hpp"
#include "settings/table.hpp"

namespace shadowlab::fields {

template <class T>
struct Plain {
  using Type = T;
};
template <class T>
struct Plain<std::optional<T>> {
  using Type = T;
};
template <class Access>
using MemberType =
    typename Plain<std::remove_reference_t<std::invoke_result_t<Access, Settings&>>>::Type;

template <class Access, class Parse, class Show>
Field make(std::string_view type, std::string values, Access access, Parse parse, Show show) {
  return {type,
          std::move(values),
          {},
          [=](Settings& settings, const Value& value) { access(settings) = parse(value); },
          [=](Settings& settings) {
            const std::optional<MemberType<Access>> member = access(settings);
            return member ? show(*member) : Value();
          },
          [=](Settings& from, Settings& to) { access(to) = access(from); }};
}

inline void require(bool valid) {
  if (!valid) throw std::domain_error("out of range");
}

inline double number_in(const Value& value, double low, double high) {
  const auto* whole = std::get_if<std::int64_t>(&value);
  const double number = whole != nullptr ? static_cast<double>(*whole) : std::get<double>(value);
  require(number >= low && number <= high);
  return number;
}

template <class Access>
Field number(Access access, double low, double high) {
  return make(
      "float", text("a number from ", low, " to ", high), access,
      [=](const Value& value) { return number_in(value, low, high); },
      [](double member) { return Value(member); });
}

// A number from 0 to 1 that may also be given as False or True.
template <class Access>
Field strength(Access access) {
  Field field = number(access, 0, 1);
  field.set = [set = field.set](Settings& settings, const Value& value) {
    const bool* on = std::get_if<bool>(&value);
    set(settings, on != nullptr ? Value(*on ? 1.0 : 0.0) : value);
  };
  return field;
}

template <class Access>
Field integer(Access access, int low, int high) {
  const auto parse = [=](const Value& value) {
    const double whole = number_in(value, low, high);
    require(whole == std::floor(whole));
    return static_cast<int>(whole);
  };
  return make("int", text("an integer from ", low, " to ", high), access, parse,
              [](int member) { return Value(std::int64_t{member}); });
}

template <class Access>
Field flag(Access access) {
  return make(
      "bool", "True or False", access, [](const Value& value) { return std::get<bool>(value); },
      [](bool member) { return Value(member); });
}

// The names are in the order of the enumerators.
template <class Access>
Field choice(Access access, const std::vector<std::string>& names) {
  using Enum = MemberType<Access>;
  std::string values = "one of";
  for (const std::string& name : names)
    values += text(name == names[0] ? " \"" : ", \"", name, '"');
  const auto parse = [=](const Value& value) {
    const auto found = std::find(names.begin(), names.end(), std::get<std::string>(value));
    require(found != names.end());
    return static_cast<Enum>(found - names.begin());
  };
  Field field = make("choice", values, access, parse,
                     [=](Enum member) { return Value(names[static_cast<std::size_t>(member)]); });
  field.choices = names;
  return field;
}

template <class Access>
Field numbers(Access access, std::string values, bool (*valid)(const std::vector<double>&)) {
  const auto parse = [=](const Value& value) {
    require(valid(std::get<std::vector<double>>(value)));
    return std::get<std::vector<double>>(value);
  };
  return make("floats", std::move(values), access, parse, [](const std::vector<double>& member) {
    return member.empty() ? Value() : Value(member);
  });
}

}  // namespace shadowlab::fields
