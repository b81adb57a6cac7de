#pragma once

#include <filesystem>
#include <optional>

namespace semscene {

// How many threads this process can keep busy: the CPUs in its affinity mask, or its CPU quota
// rounded up, whichever is less.
int UsableCores();

// The tightest CPU quota, in cores, of a process's cgroup and those above it, for cgroups v1 and
// v2. `process` is a folder such as /proc/self.
std::optional<double> CpuQuota(const std::filesystem::path& process);

}  // namespace semscene
