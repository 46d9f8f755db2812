// Bad arguments throw std::invalid_argument, which Python sees as ValueError. These are the rest.
#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace shadowlab {

struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Holds the driver's log.
struct ShaderError : DeviceError {
  using DeviceError::DeviceError;
};

struct WrongType : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  (stream << ... << parts);
  return stream.str();
}

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  throw std::invalid_argument(text(parts...));
}

}  // namespace shadowlab
