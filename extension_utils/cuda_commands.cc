#include "extension_utils/cuda_commands.h"

#include <algorithm>

#include "extension_utils/compiler.h"
#include "extension_utils/cuda_flags.h"
#include "extension_utils/simulator/translate.h"
#include "extension_utils/words.h"

namespace opwright::extension_utils {
namespace {

// Files written for Paddle test this, in every source of a build that has a CUDA one.
constexpr const char* kWithCuda = "-DPADDLE_WITH_CUDA";
constexpr int kSimulatedCapability = 80;

}  // namespace

CudaCommands::CudaCommands(const BuildOptions& options, const Host& host, const Cache& cache,
                           Includes includes, Words compiler, const Words& flags)
    : is_simulated_(host.simulates_cuda),
      includes_(std::move(includes)),
      compiler_(std::move(compiler)),
      plain_flags_(flags_for_simulator(flags)) {
  if (is_simulated_) {
    flags_ = plain_flags_;
    toolkit_.runtime = host.runtime_directory / "libopwright_simulated.a";
    rewriter_ = host.runtime_directory / "libopwright.so";
    choice_.targets = requested_gpu_targets(options);
    return;
  }
  flags_ = flags_for_nvcc(flags);
  toolkit_ = find_cuda_toolkit(host.runtime_directory);
  nvcc_ = ask_nvcc(toolkit_, cache);
  Words all = flags_;
  for (const char* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"})
    append(all, environment_words(name));
  if (!names_gpu_targets(all)) {
    choice_ = choose_gpu_targets(options, host, nvcc_);
  } else if (std::ranges::any_of(
                 all, [](const std::string& flag) { return flag.ends_with("native"); })) {
    // Puts what nvcc will find into the cache's key.
    for (const int gpu : host.visible_gpus())
      flags_.push_back("-DOW_SEES_SM_" + std::to_string(gpu));
  }
}

void CudaCommands::add_translator(Step& step) const {
  is_simulated_ ? step.inputs.push_back(rewriter_) : step.upstream.push_back(nvcc_.key);
}

Words CudaCommands::leading_host_flags() const {
  if (!is_simulated_) return {kWithCuda};
  return {kWithCuda, "-DOW_SIMULATED", "-I" + includes_.simulator().native()};
}

Words CudaCommands::trailing_host_flags() const {
  Words flags;
  for (const auto& folder : toolkit_.include_directories) append(flags, {"-isystem", folder});
  return flags;
}

bool CudaCommands::names_host_compiler() const {
  return has_flag(flags_, {"-ccbin", "--compiler-bindir"});
}

Words CudaCommands::nvcc(const Spelling& spell) const {
  Words command{toolkit_.nvcc, "-Xcompiler=-fPIC,-fvisibility=hidden,-ffp-contract=off", kWithCuda,
                "--expt-relaxed-constexpr"};
  // nvcc complains of an option that is given twice.
  if (!names_host_compiler()) append(command, {"-ccbin", spell(compiler_program(compiler_))});
  if (!has_flag(flags_, {"-O", "--optimize"})) command.emplace_back("-O3");
  if (!has_flag(flags_, {"-std", "--std"})) command.emplace_back("-std=c++17");
  // Even for one target, it then preprocesses for the host and for the device at once.
  if (!has_flag(flags_, {"-t", "--threads"})) command.emplace_back("--threads=2");
  std::string names;
  for (const GpuTarget& target : choice_.targets) {
    command.push_back(target.flag());
    names.append(names.empty() ? "-DOW_GPU_TARGETS=" : "+").append(target.name());
  }
  if (!names.empty()) command.push_back(names);
  return command;
}

Words CudaCommands::compile(const Words& include_flags, const Spelling& spell) const {
  Words command = is_simulated_ ? compiler_ : nvcc(spell);
  if (is_simulated_) {
    const int capability =
        choice_.targets.empty() ? kSimulatedCapability : choice_.targets.back().number;
    append(command, leading_host_flags());
    append(command,
           {"-std=c++17", "-O1", "-fPIC", "-w", "-DOW_GPU_TARGETS=simulator", "-D__CUDACC__",
            "-D__NVCC__", "-D__CUDA_ARCH__=" + std::to_string(10 * capability), "-include",
            includes_.simulator() / "cuda_runtime.h"});
  }
  append(command, {"-include", spell(includes_.cuda_boundary())});
  append(command, include_flags);
  append(command, flags_);
  append(command, {"-isystem", spell(includes_.eigen)});
  append(command, is_simulated_ ? Words{"-E", "-x", "c++"} : Words{"-x", "cu", "-c"});
  return command;
}

Words CudaCommands::compile_for_editors(const Words& include_flags) const {
  Words command{compiler_program(compiler_), "-std=c++17", kWithCuda};
  if (!is_simulated_)
    command.push_back("--cuda-path=" + toolkit_.nvcc.parent_path().parent_path().native());
  append(command, {"--cuda-host-only", "-Wno-unknown-cuda-version"});
  append(command, include_flags);
  append(command, plain_flags_);
  append(command, {"-isystem", includes_.eigen, "-x", "cuda", "-c"});
  return command;
}

// The sanitizers' own runtimes are not linked: the simulator defines the functions that they call.
// So it sees each access to memory, and each operation whose result a CPU would give differently.
Words CudaCommands::compile_translated(bool is_clang) const {
  Words command = compiler_;
  append(command,
         {"-std=c++17", "-O1", "-fPIC", "-fvisibility=hidden", "-pipe", "-ffp-contract=off",
          "-fno-strict-aliasing", "-fwrapv", "-fpermissive", "-Wno-narrowing"});
  append(command, flags_);
  append(command, {"-w",
                   "-fsanitize=thread,alignment,shift-exponent,integer-divide-by-zero,float-cast-"
                   "overflow,return"});
  append(command, is_clang ? Words{"-mllvm", "-tsan-distinguish-volatile", "-mllvm",
                                   "-tsan-instrument-read-before-write",
                                   "-fno-sanitize-thread-func-entry-exit"}
                           : Words{"--param=tsan-distinguish-volatile=1",
                                   "--param=tsan-instrument-func-entry-exit=0"});
  append(command, {"-x", "c++-cpp-output", "-c"});
  return command;
}

Words CudaCommands::link(Words flags) const {
  // A second runtime would have a last error of its own, which nothing reads.
  std::erase_if(flags, [&](const std::string& flag) {
    if (is_simulated_) refuse_cuda_library(flag.starts_with("-l") ? flag : "");
    return flag == "-lcudart" || flag == "-lcudart_static" || (is_simulated_ && flag == "-lcuda");
  });
  const std::string folder = toolkit_.runtime.parent_path();
  if (is_simulated_) {
    flags.push_back(toolkit_.runtime);
    return flags;
  }
  append(flags, {"-L" + folder, toolkit_.runtime, "-ldl", "-lrt", "-pthread"});
  // The toolkit's shared libraries are in no folder that the dynamic loader knows, under pip or
  // conda.
  if (toolkit_.runtime.extension() != ".a" || has_flag(flags, {"-lcu", "-lnv", "-lnccl"}))
    append(flags, {"-Xlinker", "-rpath=" + folder});
  return flags;
}

Words CudaCommands::toolkit_folders() const {
  if (is_simulated_) return {};
  // nvcc reaches its headers from its own folder.
  Words folders{toolkit_.nvcc.parent_path()};
  folders.insert(folders.end(), toolkit_.include_directories.begin(),
                 toolkit_.include_directories.end());
  return folders;
}

std::string CudaCommands::advice_on(const std::string& diagnostics,
                                    const std::string& compiler_report) const {
  if (!is_simulated_) return advice_on_nvcc(diagnostics, nvcc_, compiler_report);
  return "This build is for the simulator. If nvcc accepts the code, the simulator lacks what it "
         "uses; guard that with `#ifndef OW_SIMULATED`\n";
}

}  // namespace opwright::extension_utils
