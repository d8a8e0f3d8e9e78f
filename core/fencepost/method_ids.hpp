// Method ids: see docs/method-ids.md.
#pragma once

#include <fencepost/method_ids/loader_ids.hpp>
