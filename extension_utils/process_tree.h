// Stops a tool with all that it has started. Tools stay in our process group, so that the
// terminal's signals, and whatever kills the group, reach them too.
#pragma once

#include <sys/types.h>

namespace opwright::extension_utils {

// `root` is a child that has not been waited for. Gives them a moment to remove their files.
void terminate_tree(pid_t root);

}  // namespace opwright::extension_utils
