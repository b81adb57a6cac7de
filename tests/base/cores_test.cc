#include "base/cores.h"

#include <fmt/core.h>
#include <sched.h>

#include <thread>

#include "support/files.h"

namespace semscene {
namespace {

// A made-up /proc/self, with a cgroup tree mounted at "groups" beside it.
class CpuQuotaTest : public testing::Test {
 protected:
  void Mount(const char* root, const char* type_and_options, const char* membership) {
    folder_.Write("mountinfo", fmt::format("22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
                                           "30 22 0:26 {} {} rw shared:9 - {}\n",
                                           root, (folder_ / "groups").string(), type_and_options));
    folder_.Write("cgroup", membership);
  }

  test::TempDir folder_;
};

TEST_F(CpuQuotaTest, ReadsAContainersOwnLimit) {
  Mount("/", "cgroup2 cgroup2 rw", "0::/\n");
  folder_.Write("groups/cpu.max", "150000 100000\n");
  EXPECT_EQ(CpuQuota(folder_.path()), 1.5);
}

TEST_F(CpuQuotaTest, TakesTheTightestOfTheGroupsAbove) {
  Mount("/", "cgroup2 cgroup2 rw", "0::/pods/pod/box\n");
  folder_.Write("groups/pods/cpu.max", "800000 100000\n");
  folder_.Write("groups/pods/pod/cpu.max", "25000 50000\n");
  folder_.Write("groups/pods/pod/box/cpu.max", "max 100000\n");
  folder_.Write("groups/pods/other/cpu.max", "1000 100000\n");
  EXPECT_EQ(CpuQuota(folder_.path()), 0.5);
}

TEST_F(CpuQuotaTest, ReadsVersionOneWhereOnlyPartOfTheTreeIsMounted) {
  Mount("/docker/1", "cgroup cgroup rw,cpu,cpuacct", "5:cpuset:/x\n4:cpu,cpuacct:/docker/1/job\n");
  folder_.Write("groups/job/cpu.cfs_quota_us", "300000\n");
  folder_.Write("groups/job/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(CpuQuota(folder_.path()), 3);
}

TEST_F(CpuQuotaTest, FindsNoneWhereNoneIsSet) {
  EXPECT_EQ(CpuQuota(folder_.path()), std::nullopt);
  Mount("/", "cgroup cgroup rw,cpu", "1:cpu:/\n");
  folder_.Write("groups/cpu.cfs_quota_us", "-1\n");
  folder_.Write("groups/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(CpuQuota(folder_.path()), std::nullopt);
}

TEST(UsableCoresTest, FollowsTheAffinityMask) {
  std::jthread([] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(UsableCores(), 1);
  }).join();
}

}  // namespace
}  // namespace semscene
