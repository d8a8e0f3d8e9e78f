// Sends the calls that -fsanitize-coverage=trace-pc makes to the checker's runtime, for `fencepost hotspot --base`.
#pragma once

asm(".set __sanitizer_cov_trace_pc, __fencepost_reached");
