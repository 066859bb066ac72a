#include "sdk/jit/expression/translation.h"

#include <algorithm>
#include <functional>
#include <map>

#include "sdk/core/errors.h"
#include "sdk/core/gpu_loops.h"
#include "sdk/core/text.h"
#include "sdk/jit/expression/vocabulary.h"

namespace opwright::sdk::expression {
namespace {

using enum DataType;

// Longer code gets a variable, since compilers limit how deep brackets go.
constexpr size_t kMaxCodeBytes = 70;

struct Term : Operand {
  std::string code = {};
  const Node* node = nullptr;
  bool is_uniform = false;                         // it reads no input, and so is never a vector
  std::optional<size_t> parameter = std::nullopt;  // if it is nothing but an input or an attr
  // A choice between numbers is written once its dtype is known, and so loses no digits.
  std::function<std::string(DataType)> deferred = {};
};

const Node& without_sign(const Node& node) {
  return *(node.kind == Node::kUnary && node.text == "-" ? node.operands.data() : &node);
}

// A single integer whose value shows only as the loop runs.
bool is_computed_integer(const Term& term) {
  return is_integer(term.dtype) && term.rank != Rank::kDimensions && !term.parameter &&
         !term.deferred && term.node != nullptr && without_sign(*term.node).kind != Node::kInteger;
}

class Translator {
 public:
  // With `lanes`, it tries for code in which every input and every step has that one type.
  Translator(const Definition& definition, const Signature& signature, DataType lanes)
      : definition_(definition), signature_(signature), lanes_(lanes) {}

  Translation run() {
    const Term term = visit(definition_.root);
    made_.result = term.dtype;
    if (term.rank == Rank::kNumber && is_floating(term.dtype)) made_.result = dtype_of_floats();
    if (lanes_ != UNDEFINED && computed_as(made_.result) != lanes_) fits_lanes_ = false;
    const std::string code = as(term, made_.result, false);
    made_.body += concat("    return ", code, ";\n");
    for (const Operand& input : signature_)
      made_.loaded.push_back(lanes_ != UNDEFINED ? lanes_ : computed_as(input.dtype));
    made_.takes_vectors = lanes_ != UNDEFINED && fits_lanes_;
    return std::move(made_);
  }

 private:
  [[noreturn]] void refuse(const Node& node, OwErrorKind kind, const std::string& message) const {
    fail(kind, pointing_at(definition_.text, node.position, message));
  }

  DataType dtype_of_floats() const {
    Operand all{FLOAT64, Rank::kNumber};
    for (const Operand& input : signature_)
      all = is_floating(input.dtype) ? promote(all, input) : all;
    return beside_a_tensor(all);
  }

  // The term's code for a step that computes in `dtype`.
  std::string as(const Term& term, DataType dtype, bool step_is_uniform) {
    if (term.deferred) return term.deferred(dtype);
    if (is_integer(dtype) && is_integer(term.dtype) && term.rank != Rank::kDimensions &&
        dtype != term.dtype && term.node != nullptr)
      require_fit(term, dtype);
    const DataType wanted = computed_as(dtype);
    if (lanes_ == UNDEFINED || step_is_uniform) {
      if (wanted == computed_as(term.dtype)) return term.code;
      const bool saturates = is_floating(term.dtype) && is_integer(wanted);
      return concat(saturates ? "ow::convert<" : "", type_name_of(wanted), saturates ? ">(" : "(",
                    term.code, ")");
    }
    // A double that is only tested would lose its smallest values as a float.
    fits_lanes_ &=
        wanted == lanes_ || (wanted == BOOL && (term.dtype != FLOAT64 || lanes_ == FLOAT64));
    if (term.is_uniform) {
      return wanted == BOOL ? concat("(constant<T>(bool(", term.code, ")) != 0)")
                            : concat("constant<T>(", term.code, ")");
    }
    const bool is_mask = term.dtype == BOOL && !term.parameter;
    if (is_mask == (wanted == BOOL)) return term.code;
    return concat("(", term.code, is_mask ? " ? constant<T>(1) : constant<T>(0))" : " != 0)");
  }

  void require_fit(const Term& term, DataType dtype) {
    if (term.parameter) made_.narrowed.emplace_back(*term.parameter, dtype);
    const Node& literal = without_sign(*term.node);
    const bool is_negated = &literal != term.node;
    if (literal.kind != Node::kInteger) return;
    const uint64_t largest =
        ~uint64_t{0} >> (64 - 8 * size_of(dtype) + (is_unsigned(dtype) ? 0 : 1));
    const uint64_t limit = !is_negated ? largest : is_unsigned(dtype) ? 0 : largest + 1;
    if (std::stoull(literal.text) > limit)
      refuse(*term.node, OW_ERROR_DTYPE, concat("this number does not fit in ", dtype));
  }

  // `write` is given the code of each operand as `type`.
  Term step(const std::vector<Term>& operands, Operand type, DataType gives,
            const std::function<std::string(const std::vector<std::string>&)>& write) {
    const bool is_uniform = std::ranges::all_of(operands, &Term::is_uniform);
    std::vector<std::string> codes;
    codes.reserve(operands.size());
    for (const Term& operand : operands) codes.push_back(as(operand, type.dtype, is_uniform));
    ++made_.cost;
    return {{gives, type.rank}, write(codes), nullptr, is_uniform};
  }

  Term infix(const std::vector<Term>& operands, Operand type, DataType gives,
             const std::string& sign) {
    return step(operands, type, gives, [&](const auto& codes) {
      const std::string code = codes.size() == 1
                                   ? concat("(", sign, codes[0], ")")
                                   : concat("(", codes[0], " ", sign, " ", codes[1], ")");
      return is_integer(gives) ? concat(type_name_of(gives), code) : code;
    });
  }

  Term call(const std::vector<Term>& operands, Operand type, DataType gives,
            const std::string& name) {
    // Such an operand might not fit, so it is the result that wraps.
    const bool widens = is_integer(type.dtype) && size_of(type.dtype) < 8 &&
                        std::ranges::any_of(
                            operands,
                            [&](const Term& each) {
                              return is_computed_integer(each) && each.dtype != type.dtype;
                            });
    return step(operands, {widens ? INT64 : type.dtype, type.rank}, gives, [&](const auto& codes) {
      const std::string code = concat("fn::", name, "(", join(codes, std::identity()), ")");
      return widens ? concat(type_name_of(gives), "(", code, ")") : code;
    });
  }

  Operand common(const Node& node, const Operand& a, const Operand& b) const try {
    return promote(a, b);
  } catch (const Error& error) {
    refuse(node, OW_ERROR_DTYPE, error.what());
  }

  Term visit(const Node& node) {
    std::vector<Term> operands;
    operands.reserve(node.operands.size());
    for (const Node& operand : node.operands) operands.push_back(visit(operand));
    Term term = operands.empty()             ? leaf(node)
                : node.kind == Node::kChoice ? choice(node, operands)
                : node.kind == Node::kCall   ? function(node, operands)
                : node.kind == Node::kCast   ? cast(operands[0], node.cast_to)
                                             : operation(node, operands);
    term.node = &node;
    if (term.code.size() > kMaxCodeBytes && !term.parameter) {
      made_.body += concat("    const auto t", ++variables_, " = ", term.code, ";\n");
      term.code = concat("t", variables_);
    }
    return term;
  }

  Term leaf(const Node& node) const {
    const auto number = [](DataType dtype, std::string code) {
      return Term{{dtype, Rank::kNumber}, std::move(code), nullptr, true};
    };
    if (node.kind == Node::kBool) return number(BOOL, node.text);
    if (node.kind == Node::kReal)
      return number(FLOAT64, (node.text.back() | 0x20) == 'f' ? concat("double(", node.text, ")")
                                                              : node.text);
    if (node.kind == Node::kInteger) {
      return std::stoull(node.text) > INT64_MAX ? number(UINT64, node.text + "UL")
                                                : number(INT64, node.text + "L");
    }
    const std::optional<size_t> parameter = parameter_named(definition_, node.text);
    if (!parameter) return number(FLOAT64, find_constant(node.text));
    if (*parameter < signature_.size()) {
      if (is_complex(signature_[*parameter].dtype))
        refuse(node, OW_ERROR_DTYPE, "an expression takes no complex numbers");
      return {signature_[*parameter], variable_for(node.text), nullptr, false, parameter};
    }
    const uint32_t type = definition_.parsed_attrs[*parameter - signature_.size()].type;
    const std::string code = variable_for(node.text);
    Term term = type == OW_TYPE_BOOL      ? number(BOOL, concat("bool(", code, ")"))
                : type == OW_TYPE_FLOAT32 ? number(FLOAT64, concat("double(float(", code, "))"))
                                          : number(type == OW_TYPE_FLOAT64 ? FLOAT64 : INT64, code);
    term.parameter = parameter;
    return term;
  }

  Term operation(const Node& node, const std::vector<Term>& operands) {
    const std::string& sign = node.text;
    const Term& a = operands.front();
    const Term& b = operands.back();
    const Operand truth{BOOL, std::min(a.rank, b.rank)};
    static const std::map<std::string, std::string> kOnBools{
        {"&", "&&"}, {"|", "||"}, {"^", "!="}, {"~", "!"}};
    if (sign == "&&" || sign == "||" || sign == "!") return infix(operands, truth, BOOL, sign);
    if (a.dtype == BOOL && b.dtype == BOOL && kOnBools.contains(sign))
      return infix(operands, truth, BOOL, kOnBools.at(sign));

    Operand type = common(node, as_number(a), as_number(b));
    static const std::map<std::string, std::string> kOnIntegers{
        {"+", "add"},  {"-", "subtract"},    {"*", "multiply"},    {"/", "quotient"},
        {"%", "rest"}, {"<<", "shift_left"}, {">>", "shift_right"}};
    if (!kOnIntegers.contains(sign) && !kOnBools.contains(sign))
      return comparison(operands, type, sign);
    if (is_floating(type.dtype)) {
      if (kOnBools.contains(sign) || sign.size() == 2)
        refuse(node, OW_ERROR_DTYPE, concat("'", sign, "' takes integers, not ", type.dtype));
      made_.calls_functions |= sign == "%";
      return sign == "%" ? call(operands, type, type.dtype, "fmod")
                         : infix(operands, type, type.dtype, sign);
    }
    if (operands.size() == 1 && sign == "-") return call(operands, type, type.dtype, "negative");
    if (operands.size() == 1 || kOnBools.contains(sign))
      return infix(operands, type, type.dtype, sign);
    return call(operands, type, type.dtype, kOnIntegers.at(sign));
  }

  // An integer keeps its value, whether or not the other's dtype could hold it. A real is rounded
  // to the other's, as in PyTorch.
  Term comparison(std::vector<Term> operands, Operand type, const std::string& sign) {
    const Term& a = operands[0];
    const Term& b = operands[1];
    type.rank = std::min(a.rank, b.rank);
    if (is_integer(type.dtype) && a.dtype != b.dtype && as_number(a).rank != as_number(b).rank) {
      if (a.dtype == UINT64 || b.dtype == UINT64) {
        fits_lanes_ = false;
        const auto wide = [&](const Term& each) {
          return concat("__int128(", as(each, each.dtype, true), ")");
        };
        return {{BOOL, type.rank},
                concat("(", wide(a), " ", sign, " ", wide(b), ")"),
                nullptr,
                a.is_uniform && b.is_uniform};
      }
      type.dtype = INT64;
    }
    for (Term& each : operands) {
      if (is_half(type.dtype) && each.dtype != type.dtype) each = cast(each, type.dtype);
    }
    return infix(operands, type, BOOL, sign);
  }

  Term choice(const Node& node, const std::vector<Term>& operands) {
    const bool is_uniform = std::ranges::all_of(operands, &Term::is_uniform);
    Term term{common(node, operands[1], operands[2]), "", nullptr, is_uniform};
    const auto write = [this, operands, is_uniform,
                        condition = as(operands[0], BOOL, is_uniform)](DataType dtype) {
      const std::string first = as(operands[1], dtype, is_uniform);
      return concat("(", condition, " ? ", first, " : ", as(operands[2], dtype, is_uniform), ")");
    };
    if (term.rank == Rank::kNumber && !is_uniform) {
      term.deferred = write;
    } else {
      term.code = write(term.dtype);
    }
    return term;
  }

  Term function(const Node& node, const std::vector<Term>& operands) {
    const Function& known = *find_function(node.text);
    Operand type = common(node, as_number(operands.front()), as_number(operands.back()));
    if (is_integer(type.dtype) && known.for_integers != nullptr)
      return call(operands, type, type.dtype, known.for_integers);
    type = as_floating(type);
    const Node& last = node.operands.back();
    if (known.name == "pow" && last.kind <= Node::kReal &&
        std::strtod(last.text.c_str(), nullptr) == 2)
      return call({operands[0]}, type, type.dtype, "square");
    Term term = call(operands, type, known.name.starts_with("is") ? BOOL : type.dtype, known.name);
    made_.calls_functions |= known.cost > 1 && !term.is_uniform;
    made_.cost += known.cost;
    return term;
  }

  Term cast(Term operand, DataType dtype) {
    // A cast is asked for, so it wraps and does not refuse.
    if (operand.deferred) operand.code = std::exchange(operand.deferred, {})(operand.dtype);
    const Rank rank = std::min(operand.rank, Rank::kNoDimensions);
    operand.node = nullptr;
    const bool rounds_to_half = is_half(dtype) && operand.dtype != dtype;
    fits_lanes_ &= !rounds_to_half || operand.is_uniform;
    const DataType through = rounds_to_half ? operand.dtype : dtype;
    return step({operand}, {through, rank}, dtype, [&](const auto& codes) {
      return rounds_to_half ? concat("float(ow::convert<ow::", dtype, ">(", codes[0], "))")
                            : codes[0];
    });
  }

  const Definition& definition_;
  const Signature& signature_;
  DataType lanes_;
  bool fits_lanes_ = true;
  int variables_ = 0;
  Translation made_{};
};

}  // namespace

Translation translate(const Definition& definition, const Signature& signature) {
  Translation plain = Translator(definition, signature, UNDEFINED).run();
  const DataType lanes = computed_as(plain.result);
  const auto is_other_array = [&](const Operand& input) {
    return input.rank == Rank::kDimensions && computed_as(input.dtype) != lanes;
  };
  // Converting whole arrays of other dtypes first pays only where it lets a function take vectors.
  if (!is_floating(lanes) ||
      (!plain.calls_functions && std::ranges::any_of(signature, is_other_array)))
    return plain;
  Translation vectors = Translator(definition, signature, lanes).run();
  return vectors.takes_vectors ? vectors : plain;
}

// No keyword or macro ends so.
std::string variable_for(const std::string& name) { return name + "_v"; }

}  // namespace opwright::sdk::expression
