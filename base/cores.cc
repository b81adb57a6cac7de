#include "base/cores.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>
#include <string>

namespace semscene {
namespace {

bool ListsCpu(const std::string& controllers) {
  return ("," + controllers + ",").contains(",cpu,");
}

// Lines are "0::/path" for v2, and such as "4:cpu,cpuacct:/path" for v1.
std::filesystem::path CgroupOf(const std::filesystem::path& process, bool v2) {
  std::ifstream file(process / "cgroup");
  std::string number;
  std::string controllers;
  std::string path;
  while (getline(file, number, ':') && getline(file, controllers, ':') && getline(file, path)) {
    if (v2 ? controllers.empty() : ListsCpu(controllers)) return path;
  }
  return "/";
}

// With no quota, v2 has "max" and v1 has -1.
std::optional<double> QuotaIn(const std::filesystem::path& group, bool v2) {
  double quota = 0;
  double period = 0;
  if (v2) {
    std::ifstream(group / "cpu.max") >> quota >> period;
  } else {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

}  // namespace

std::optional<double> CpuQuota(const std::filesystem::path& process) {
  std::optional<double> tightest;
  std::ifstream mounts(process / "mountinfo");
  for (std::string line; getline(mounts, line);) {
    std::string skipped;
    std::string root;
    std::string mount_point;
    std::string type;
    std::string options;
    std::istringstream(line) >> skipped >> skipped >> skipped >> root >> mount_point;
    std::istringstream(line.substr(line.find(" - ") + 2)) >> type >> skipped >> options;
    const bool v2 = type == "cgroup2";
    if (!v2 && !(type == "cgroup" && ListsCpu(options))) continue;

    // A container is often shown only its own part of the tree.
    std::filesystem::path group = mount_point;
    for (const auto& step : "." / CgroupOf(process, v2).lexically_relative(root)) {
      if (step == "..") break;
      const std::optional<double> quota = QuotaIn(group /= step, v2);
      if (quota && (!tightest || quota < tightest)) tightest = quota;
    }
  }
  return tightest;
}

int UsableCores() {
  static const std::optional<double> quota = CpuQuota("/proc/self");
  cpu_set_t cpus;
  const int allowed = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
  return quota ? static_cast<int>(std::min<double>(allowed, std::ceil(*quota))) : allowed;
}

}  // namespace semscene
