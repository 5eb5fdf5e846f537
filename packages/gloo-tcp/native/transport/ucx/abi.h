// All that we use of UCX's binary interface, which a test checks against the real headers.
//
// UCX reads only the fields of a struct that its mask names, so each ends with the last that we
// set.
#pragma once

#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <cstdio>

// clang-format off
#define RANKWISE_UCX_FUNCTIONS(X) \
  X(ucs_status_string, const char*(ucs_status_t)) \
  X(ucs_log_push_handler, void(ucs_log_func_t)) \
  X(ucp_get_version, void(unsigned*, unsigned*, unsigned*)) \
  X(ucp_init_version, ucs_status_t(unsigned, unsigned, const ucp_params_t*, const ucp_config_t*, \
                                   ucp_context_h*)) \
  X(ucp_cleanup, void(ucp_context_h)) \
  X(ucp_context_print_info, void(ucp_context_h, FILE*)) \
  X(ucp_mem_map, ucs_status_t(ucp_context_h, const ucp_mem_map_params_t*, ucp_mem_h*)) \
  X(ucp_mem_unmap, ucs_status_t(ucp_context_h, ucp_mem_h)) \
  X(ucp_worker_create, ucs_status_t(ucp_context_h, const ucp_worker_params_t*, ucp_worker_h*)) \
  X(ucp_worker_destroy, void(ucp_worker_h)) \
  X(ucp_worker_get_address, ucs_status_t(ucp_worker_h, ucp_address_t**, size_t*)) \
  X(ucp_worker_release_address, void(ucp_worker_h, ucp_address_t*)) \
  X(ucp_worker_get_efd, ucs_status_t(ucp_worker_h, int*)) \
  X(ucp_worker_arm, ucs_status_t(ucp_worker_h)) \
  X(ucp_worker_progress, unsigned(ucp_worker_h)) \
  X(ucp_ep_create, ucs_status_t(ucp_worker_h, const ucp_ep_params_t*, ucp_ep_h*)) \
  X(ucp_ep_close_nbx, void*(ucp_ep_h, const ucp_request_param_t*)) \
  X(ucp_tag_send_nbx, void*(ucp_ep_h, const void*, size_t, uint64_t, const ucp_request_param_t*)) \
  X(ucp_tag_recv_nbx, void*(ucp_worker_h, void*, size_t, uint64_t, uint64_t, \
                            const ucp_request_param_t*)) \
  X(ucp_tag_recv_request_test, ucs_status_t(void*, ucp_tag_recv_info_t*)) \
  X(ucp_request_check_status, ucs_status_t(void*)) \
  X(ucp_request_cancel, void(ucp_worker_h, void*)) \
  X(ucp_request_free, void(void*))

#define RANKWISE_UCX_CONSTANTS(X) \
  X(ucs_status_t, UCS_OK, 0) \
  X(ucs_status_t, UCS_INPROGRESS, 1) \
  X(ucs_status_t, UCS_ERR_BUSY, -15) \
  X(ucs_status_t, UCS_ERR_LAST, -100) \
  X(ucs_log_level_t, UCS_LOG_LEVEL_ERROR, 1) \
  X(ucs_log_level_t, UCS_LOG_LEVEL_WARN, 2) \
  X(ucs_log_func_rc_t, UCS_LOG_FUNC_RC_STOP, 0) \
  X(ucs_log_func_rc_t, UCS_LOG_FUNC_RC_CONTINUE, 1) \
  X(int, UCS_THREAD_MODE_SERIALIZED, 1) \
  X(int, UCS_MEMORY_TYPE_HOST, 0) \
  X(int, UCP_ERR_HANDLING_MODE_PEER, 1) \
  X(unsigned, UCP_PARAM_FIELD_FEATURES, 1 << 0) \
  X(unsigned, UCP_FEATURE_TAG, 1 << 0) \
  X(unsigned, UCP_FEATURE_WAKEUP, 1 << 4) \
  X(unsigned, UCP_MEM_MAP_PARAM_FIELD_ADDRESS, 1 << 0) \
  X(unsigned, UCP_MEM_MAP_PARAM_FIELD_LENGTH, 1 << 1) \
  X(unsigned, UCP_WORKER_PARAM_FIELD_THREAD_MODE, 1 << 0) \
  X(unsigned, UCP_WORKER_PARAM_FIELD_FLAGS, 1 << 5) \
  X(unsigned, UCP_WORKER_FLAG_IGNORE_REQUEST_LEAK, 1 << 0) \
  X(unsigned, UCP_EP_PARAM_FIELD_REMOTE_ADDRESS, 1 << 0) \
  X(unsigned, UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE, 1 << 1) \
  X(unsigned, UCP_EP_PARAM_FIELD_ERR_HANDLER, 1 << 2) \
  X(unsigned, UCP_EP_CLOSE_FLAG_FORCE, 1 << 0) \
  X(unsigned, UCP_OP_ATTR_FIELD_FLAGS, 1 << 4) \
  X(unsigned, UCP_OP_ATTR_FIELD_MEMORY_TYPE, 1 << 6) \
  X(unsigned, UCP_OP_ATTR_FIELD_MEMH, 1 << 8) \
  X(unsigned, UCP_OP_ATTR_FLAG_NO_IMM_CMPL, 1 << 16)
// clang-format on

namespace rankwise::ucx {

enum ucs_status_t : int8_t {};
enum ucs_log_level_t : int {};
enum ucs_log_func_rc_t : int {};
using ucs_log_func_t = ucs_log_func_rc_t (*)(const char* file, unsigned line, const char* function,
                                             ucs_log_level_t level, const void* component,
                                             const char* format, va_list arguments);
struct ucp_config_t;
struct ucp_address_t;
using ucp_context_h = struct ucp_context*;
using ucp_worker_h = struct ucp_worker*;
using ucp_ep_h = struct ucp_ep*;
using ucp_mem_h = struct ucp_mem*;

#define X(type, name, value) inline constexpr type name{value};
RANKWISE_UCX_CONSTANTS(X)
#undef X

struct ucp_params_t {
  uint64_t field_mask, features;
};

struct ucp_mem_map_params_t {
  uint64_t field_mask;
  void* address;
  size_t length;
};

struct ucp_worker_params_t {
  uint64_t field_mask;
  int thread_mode;
  uint64_t unused[19];
  uint64_t flags;
};

struct ucp_ep_params_t {
  uint64_t field_mask;
  const ucp_address_t* address;
  int err_mode;
  struct {
    void (*cb)(void* arg, ucp_ep_h endpoint, ucs_status_t status);
    void* arg;
  } err_handler;
};

struct ucp_request_param_t {
  uint32_t op_attr_mask, flags;
  uint64_t unused[5];
  int memory_type;
  void* recv_info;
  ucp_mem_h memh;
};

struct ucp_tag_recv_info_t {
  uint64_t sender_tag;
  size_t length;
};

/// What a call that may complete later gives: null if it has, an error, or else a request.
inline ucs_status_t status_of(void* result) {
  const auto value = reinterpret_cast<intptr_t>(result);
  return value >= UCS_ERR_LAST && value <= 0 ? static_cast<ucs_status_t>(value) : UCS_INPROGRESS;
}

}  // namespace rankwise::ucx
