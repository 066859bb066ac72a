// Turns options into command lines. The user's flags follow ours, and so override them.
#pragma once

#include "extension_utils/cuda_commands.h"
#include "extension_utils/includes.h"
#include "extension_utils/sources.h"

namespace opwright::extension_utils {

class Commands {
 public:
  Commands(const BuildOptions& options, const Host& host, const Cache& cache, Includes includes,
           bool with_cuda);

  // The compiler with all flags that C++ sources share.
  Words host_compiler() const;
  // All but the names of the output files.
  Words compile(const Source& source, const Spelling& spell = as_is,
                const Words& more_flags = {}) const;
  // As Clang would take it, since clangd does not know the flags of nvcc.
  Words compile_for_editors(const Source& source) const;
  // `exports` is a version script, if not the usual one.
  Words link(const Paths& objects, const std::filesystem::path& exports = {}) const;

  // Null unless it is a CUDA source.
  const CudaCommands* cuda_for(const Source& source) const {
    return source.language == Language::kCuda && cuda_ ? &*cuda_ : nullptr;
  }
  // Whether any source is compiled for the very CPU that builds it.
  bool is_native() const;
  // Whether the library is for this machine, and takes in nothing but the toolchain's own.
  bool has_plain_link() const;
  std::string warnings() const;
  Words library_search_path() const;
  // Where the toolkit's headers are, if the build uses it.
  Words toolkit_folders() const { return cuda_ ? cuda_->toolkit_folders() : Words(); }

 private:
  Words host_flags(Language language) const;
  Words include_flags(const Spelling& spell) const;

  const BuildOptions& options_;
  Includes includes_;
  Words compiler_;
  Words cxx_flags_;
  Words link_flags_;
  std::optional<CudaCommands> cuda_;  // if a source needs it
};

// Whether the command's meaning depends on the CPU that runs it.
bool targets_native(const Words& command);
// The files that the command takes more arguments from.
Paths response_files(const Words& command);

}  // namespace opwright::extension_utils
