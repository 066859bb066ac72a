// How a build's CUDA sources are compiled and linked: with nvcc, or for the simulator.
#pragma once

#include "extension_utils/gpu_targets.h"
#include "extension_utils/includes.h"

namespace opwright::extension_utils {

// How a path is to be written in a command.
using Spelling = std::function<std::string(const std::filesystem::path&)>;
inline std::string as_is(const std::filesystem::path& path) { return path; }

class CudaCommands {
 public:
  // `flags` are the user's, and `compiler` is the host's.
  CudaCommands(const BuildOptions& options, const Host& host, const Cache& cache, Includes includes,
               Words compiler, const Words& flags);

  bool is_simulated() const { return is_simulated_; }
  // Whether the user's flags give nvcc one of their own.
  bool names_host_compiler() const;
  const Words& plain_flags() const { return plain_flags_; }
  const std::string& warnings() const { return choice_.warnings; }
  // Makes the step depend on nvcc, or on the simulator's rewriter.
  void add_translator(Step& step) const;

  // For the build's other sources. The first come before all include folders.
  Words leading_host_flags() const;
  Words trailing_host_flags() const;
  // All that comes before the source's name. For the simulator, this only preprocesses.
  Words compile(const Words& include_flags, const Spelling& spell) const;
  Words compile_for_editors(const Words& include_flags) const;
  // All but the file names, for what the simulator has made of a source.
  Words compile_translated(bool is_clang) const;
  // Takes the user's flags for the link, and gives them with the runtime's.
  Words link(Words flags) const;

  Words toolkit_folders() const;
  std::string advice_on(const std::string& diagnostics, const std::string& compiler_report) const;

 private:
  Words nvcc(const Spelling& spell) const;

  bool is_simulated_;
  Includes includes_;
  Words compiler_;
  Words plain_flags_;  // those that mean something without nvcc
  Words flags_;
  CudaToolkit toolkit_;
  NvccFacts nvcc_;
  GpuTargetChoice choice_;  // with no targets if the flags name their own
  std::filesystem::path rewriter_;
};

}  // namespace opwright::extension_utils
