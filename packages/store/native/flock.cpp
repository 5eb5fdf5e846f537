// Gives JavaScript a flock(2) that never blocks. Closing the descriptor releases the lock.
#include <node_api.h>
#include <sys/file.h>

#include <cerrno>

namespace {

// tryLock(fd: number, exclusive: boolean): 0 or an errno, which is EWOULDBLOCK if another holds it.
napi_value tryLock(napi_env env, napi_callback_info info) {
  size_t count = 2;
  napi_value arguments[2];
  int fd = -1;
  bool exclusive = false;
  int error = EINVAL;
  if (napi_get_cb_info(env, info, &count, arguments, nullptr, nullptr) == napi_ok &&
      napi_get_value_int32(env, arguments[0], &fd) == napi_ok &&
      napi_get_value_bool(env, arguments[1], &exclusive) == napi_ok) {
    error = flock(fd, (exclusive ? LOCK_EX : LOCK_SH) | LOCK_NB) == 0 ? 0 : errno;
  }
  napi_value result = nullptr;
  napi_create_int32(env, error, &result);
  return result;
}

}  // namespace

NAPI_MODULE_INIT() {
  napi_value function = nullptr;
  napi_create_function(env, "tryLock", NAPI_AUTO_LENGTH, tryLock, nullptr, &function);
  napi_set_named_property(env, exports, "tryLock", function);
  return exports;
}
