#include "extension_utils/cuda_flags.h"

#include <algorithm>

#include "extension_utils/words.h"

namespace opwright::extension_utils {
namespace {

using FlagNames = std::initializer_list<std::string_view>;

bool starts_with_any(std::string_view flag, FlagNames prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view p) { return flag.starts_with(p); });
}

// Written as "name" or "name=value".
bool is_any(std::string_view flag, FlagNames names) {
  return std::ranges::find(names, flag.substr(0, flag.find('='))) != names.end();
}

bool wraps_host_flags(std::string_view flag) {
  return is_any(flag, {"-Xcompiler", "--compiler-options"});
}

// Its value is for another tool, and may look like a flag of the host compiler's.
bool wraps_flags(std::string_view flag) {
  return flag.starts_with("-X") || (flag.starts_with("--") && flag.ends_with("-options"));
}

bool is_preprocessor_option(std::string_view flag) {
  return flag == "-D" || flag == "-U" || flag == "-I" || flag == "-include" || flag == "-isystem";
}

bool is_host_only(const Words& flags, size_t at) {
  const std::string& flag = flags[at];
  if (flag == "-Werror") return at + 1 == flags.size() || flags[at + 1].starts_with('-');
  const bool is_nvccs =
      is_any(flag,
             {"-ftz", "-fmad", "-fatbin", "-m64", "-maxrregcount", "-Wreorder",
              "-Wdefault-stream-launch", "-Wmissing-launch-bounds", "-Wext-lambda-captures-this",
              "-Wno-deprecated-declarations", "-Wno-deprecated-gpu-targets"}) ||
      starts_with_any(flag,
                      {"-forward-", "-fdevice-", "-ftemplate-depth", "-ftemplate-backtrace-limit",
                       "-frandom-seed", "-Werror=all-warnings", "-Werror=cross-execution",
                       "-Werror=default-stream", "-Werror=missing-launch", "-Werror=ext-lambda"});
  return !is_nvccs &&
         (starts_with_any(flag, {"-f", "-m", "-W", "-pedantic", "-ggdb", "-gdwarf", "--param="}) ||
          is_any(flag, {"-pthread", "-pipe", "-Os", "-Og", "-Ofast", "-g0", "-g1", "-g2", "-g3",
                        "-stdlib", "--coverage"}));
}

// nvcc splits the value at commas, undoes one level of escapes, and pastes it into a shell command.
std::string wrapped(const std::string& flag) {
  std::string text = "-Xcompiler=";
  for (const char c : spell_command({flag})) {
    if (c == ',' || c == '\\' || c == '"') text += '\\';
    text += c;
  }
  return text;
}

}  // namespace

Words split_joined_flags(const Words& flags) {
  Words words;
  for (const std::string& flag : flags) {
    const Words parts = split(flag, " \t");
    const bool is_value = !words.empty() &&
                          (wraps_flags(words.back()) || is_preprocessor_option(words.back())) &&
                          words.back().find('=') == std::string::npos;
    const auto is_flag = [](const std::string& part) { return part.starts_with('-'); };
    if (is_value || parts.size() < 2 || !is_flag(parts[0])) {
      words.push_back(flag);
    } else if (is_preprocessor_option(parts[0]) && (parts.size() < 3 || !is_flag(parts[2]))) {
      append(words,
             {parts[0], flag.substr(flag.find(parts[1], flag.find(parts[0]) + parts[0].size()))});
    } else {
      const bool has_value =
          starts_with_any(parts[0], {"-D", "-I", "-L"}) || parts[0].find('=') != std::string::npos;
      const bool keeps_spaces = has_value && parts[0].size() > 2 &&
                                (wraps_flags(parts[0]) || !std::ranges::all_of(parts, is_flag));
      append(words, keeps_spaces ? Words{flag} : parts);
    }
  }
  return words;
}

Words flags_for_nvcc(const Words& flags) {
  Words result;
  for (size_t i = 0; i < flags.size(); ++i) {
    result.push_back(is_host_only(flags, i) ? wrapped(flags[i]) : flags[i]);
    if (wraps_flags(flags[i]) && flags[i].find('=') == std::string::npos && i + 1 < flags.size())
      result.push_back(flags[++i]);
  }
  return result;
}

Words flags_for_simulator(const Words& flags) {
  Words result;
  for (size_t i = 0; i < flags.size(); ++i) {
    const std::string& flag = flags[i];
    const size_t equals = flag.find('=');
    const auto value = [&] {
      return equals != std::string::npos ? flag.substr(equals + 1)
             : i + 1 < flags.size()      ? flags[++i]
                                         : std::string();
    };
    if (wraps_host_flags(flag)) {
      append(result, split(value(), " ,\"'"));
    } else if (wraps_flags(flag)) {
      value();
    } else if (is_any(flag, {"-std", "--std"})) {
      result.push_back("-std=" + value());
    } else if (is_any(flag, {"--define-macro", "--include-path"})) {
      result.push_back((flag[2] == 'd' ? "-D" : "-I") + value());
    } else if (is_preprocessor_option(flag.substr(0, equals))) {
      append(result, {flag.substr(0, equals), value()});
    } else if (starts_with_any(flag, {"-D", "-U", "-I"}) || flag == "-g" ||
               is_host_only(flags, i)) {
      result.push_back(flag);
    }
  }
  // The simulator needs its own level, and sees every access whatever that is.
  std::erase_if(result, [](const std::string& flag) { return flag.starts_with("-O"); });
  return result;
}

bool names_gpu_targets(const Words& flags) {
  return std::ranges::any_of(flags, [](const std::string& flag) {
    return is_any(flag, {"-arch", "--gpu-architecture", "-gencode", "--generate-code"});
  });
}

}  // namespace opwright::extension_utils
