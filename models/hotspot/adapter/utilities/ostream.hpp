#pragma once

class outputStream;
