#pragma once

#include <functional>
#include <stop_token>
#include <string>

namespace semscene {

// Calls `found` for each path in a list as it arrives on `fd`: one to a line, or ended by NULs as
// `find -print0` writes them. Returns at the list's end or soon after `stop`.
void ReadPathList(int fd, const std::stop_token& stop,
                  const std::function<void(const std::string&)>& found);

}  // namespace semscene
