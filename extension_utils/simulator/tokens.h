// Preprocessed C++ as tokens, and edits to it that keep its lines where they are.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace opwright::extension_utils {

class Tokens {
 public:
  // Punctuation is one character a token, so that `>>>` needs no telling apart from three of `>`.
  struct Token {
    std::string_view text;
    std::string_view file;  // as its line marker spells it
    int line;
  };

  explicit Tokens(std::string_view source);

  size_t size() const { return tokens_.size(); }
  // Empty past either end.
  std::string_view operator[](size_t at) const { return at < size() ? tokens_[at].text : ""; }
  bool is_any(size_t at, std::initializer_list<std::string_view> texts) const;
  bool is_name(size_t at) const;
  // Whether the tokens from `at` on are these characters.
  bool spell(size_t at, std::string_view characters) const;
  // "file:line"
  std::string location(size_t at) const;

  // The other end of a round, square or curly bracket. Throws BuildError if it has none.
  size_t partner(size_t bracket) const;
  // The first token after the `;`, `{` or `}` before `at`.
  size_t statement_start(size_t at) const;
  // Those in [begin, end), on one line.
  std::string joined(size_t begin, size_t end) const;
  // The source from the first to the last, as it is.
  std::string_view span(size_t first, size_t last) const;

  void replace(size_t at, std::string text);
  void erase(size_t begin, size_t end);
  void replace_span(size_t first, size_t last, std::string text);
  void insert_before(size_t at, std::string text);
  void insert_after(size_t at, std::string text);
  std::string edited() const;

 private:
  struct Edit {
    size_t offset;
    size_t length;
    std::string text;
  };

  size_t offset_of(size_t at) const { return tokens_[at].text.data() - source_.data(); }

  std::string_view source_;
  std::vector<Token> tokens_;
  std::vector<size_t> partners_;
  std::vector<Edit> edits_;
};

}  // namespace opwright::extension_utils
