// Logging is off, so its arguments are not evaluated.
#pragma once

#define FENCEPOST_DISCARD(...) ((void)0)
#define log_trace(...) FENCEPOST_DISCARD
#define log_debug(...) FENCEPOST_DISCARD
#define log_info(...) FENCEPOST_DISCARD
#define log_warning(...) FENCEPOST_DISCARD
#define log_error(...) FENCEPOST_DISCARD
#define log_develop_trace(...) FENCEPOST_DISCARD
#define log_develop_debug(...) FENCEPOST_DISCARD
#define log_is_enabled(...) false
