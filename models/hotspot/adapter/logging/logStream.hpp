#pragma once

#include "logging/log.hpp"
