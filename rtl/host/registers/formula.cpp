#include "rtl/host/registers/formula.h"

#include <cctype>
#include <functional>

#include "support/arithmetic.h"

namespace spillway::rtl {
namespace {

struct BinaryOperator {
  std::string_view name;
  int precedence = 0;
  int64_t (*apply)(int64_t, int64_t) = nullptr;
};

// Unsigned arithmetic wraps round, as a register's does.
template <class Operation>
int64_t on_bits(int64_t left, int64_t right) {
  return static_cast<int64_t>(
      Operation{}(static_cast<std::uint64_t>(left), static_cast<std::uint64_t>(right)));
}

template <class Operation>
int64_t on_numbers(int64_t left, int64_t right) {
  return static_cast<int64_t>(Operation{}(left, right));
}

template <class Operation>
int64_t divided(int64_t left, int64_t right) {
  if (right <= 0) {
    reject("it divides by {}", right);
  }
  return Operation{}(left, right);
}

template <bool is_up>
int64_t shifted(int64_t number, int64_t places) {
  const auto bits = static_cast<std::uint64_t>(number);
  if (places < 0 || places >= 64) {
    return 0;
  }
  return static_cast<int64_t>(is_up ? bits << places : bits >> places);
}

const std::vector<BinaryOperator> binary_operators{{"||", 1, on_numbers<std::logical_or<>>},
                                                   {"&&", 2, on_numbers<std::logical_and<>>},
                                                   {"==", 3, on_numbers<std::equal_to<>>},
                                                   {"!=", 3, on_numbers<std::not_equal_to<>>},
                                                   {"<", 3, on_numbers<std::less<>>},
                                                   {"<=", 3, on_numbers<std::less_equal<>>},
                                                   {">", 3, on_numbers<std::greater<>>},
                                                   {">=", 3, on_numbers<std::greater_equal<>>},
                                                   {"|", 4, on_bits<std::bit_or<>>},
                                                   {"^", 5, on_bits<std::bit_xor<>>},
                                                   {"&", 6, on_bits<std::bit_and<>>},
                                                   {"<<", 7, shifted<true>},
                                                   {">>", 7, shifted<false>},
                                                   {"+", 8, on_bits<std::plus<>>},
                                                   {"-", 8, on_bits<std::minus<>>},
                                                   {"*", 9, on_bits<std::multiplies<>>},
                                                   {"/", 9, divided<std::divides<>>},
                                                   {"%", 9, divided<std::modulus<>>}};

int64_t apply_unary(const std::string& name, int64_t operand) {
  if (name == "!") {
    return operand == 0 ? 1 : 0;
  }
  return name == "~" ? ~operand : on_bits<std::minus<>>(0, operand);
}

bool is_in_word(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '_';
}

Names tokens_of(std::string_view text) {
  Names tokens;
  for (text = trim(text); !text.empty(); text = trim(text.substr(tokens.back().size()))) {
    const auto word = std::find_if_not(text.begin(), text.end(), is_in_word) - text.begin();
    const int symbol = index_named(binary_operators, text.substr(0, 2)) >= 0 ? 2 : 1;
    tokens.emplace_back(text.substr(0, word > 0 ? word : symbol));
  }
  return tokens;
}

}  // namespace

class Formula::Parser {
 public:
  Parser(Formula& formula, const Names& known)
      : formula_{formula}, known_{known}, tokens_{tokens_of(formula.text_)} {}

  void parse() {
    // The limit was chosen by hand. It bounds the depth of the recursion.
    constexpr int max_tokens = 200;
    if (size_of(tokens_) > max_tokens) {
      reject("this formula is too long");
    }
    read_expression(1);
    if (!next().empty()) {
      expected("an operator");
    }
  }

 private:
  [[nodiscard]] std::string next() const {
    return position_ < size_of(tokens_) ? tokens_[position_] : "";
  }

  [[noreturn]] void expected(std::string_view what) const {
    reject("expected {} {} '{}'", what,
           next().empty() ? "at the end of" : fmt::format("in place of '{}' in", next()),
           formula_.text_);
  }

  void read_expression(int min_precedence) {
    read_operand();
    for (int index = index_named(binary_operators, next());
         index >= 0 && binary_operators[index].precedence >= min_precedence;
         index = index_named(binary_operators, next())) {
      ++position_;
      read_expression(binary_operators[index].precedence + 1);
      formula_.terms_.push_back({Term::Kind::binary, "", index});
    }
  }

  void read_operand() {
    const std::string token = next();
    const bool is_unary = token == "!" || token == "~" || token == "-";
    if (token.empty() || (!is_unary && token != "(" && !is_in_word(token.front()))) {
      expected("a number or a name");
    }
    ++position_;
    if (is_unary) {
      read_operand();
      formula_.terms_.push_back({Term::Kind::unary, token});
    } else if (token == "(") {
      read_expression(1);
      if (next() != ")") {
        expected("')'");
      }
      ++position_;
    } else if (token.front() <= '9') {
      formula_.terms_.push_back(
          {Term::Kind::number, "", parse_integer(replace_all(token, "_", ""))});
    } else if (contains(known_, token)) {
      formula_.terms_.push_back({Term::Kind::name, token});
      formula_.names_.insert(token);
    } else {
      reject("'{}' has no value here{}", token, suggestion(token, known_));
    }
  }

  Formula& formula_;
  const Names& known_;
  Names tokens_;
  int position_ = 0;
};

Formula::Formula(const YamlNode& node, const Names& known)
    : place_{node.place()}, text_{node.text()} {
  at_place(place_, [&] { Parser{*this, known}.parse(); });
}

int64_t Formula::value(const Variables& variables) const {
  std::vector<int64_t> stack;
  for (const Term& term : terms_) {
    if (term.kind == Term::Kind::unary) {
      stack.back() = apply_unary(term.text, stack.back());
    } else if (term.kind == Term::Kind::binary) {
      const int64_t right = stack.back();
      stack.pop_back();
      stack.back() = at_place(
          place_, [&] { return binary_operators[term.number].apply(stack.back(), right); });
    } else {
      stack.push_back(term.kind == Term::Kind::name ? variables.at(term.text) : term.number);
    }
  }
  return stack.back();
}

}  // namespace spillway::rtl
