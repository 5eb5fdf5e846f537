// Compiles only if native/transport/ucx/abi.h agrees with UCX's headers.
// clang-format off
#include "transport/ucx/abi.h"

#include <ucp/api/ucp.h>
#include <ucs/debug/log_def.h>
// clang-format on

#include <type_traits>

namespace ours = rankwise::ucx;

// Here, outside our namespace, the lists' type names mean UCX's types.
#define X(name, ...) static_assert(std::is_same_v<decltype(name), __VA_ARGS__>, #name);
RANKWISE_UCX_FUNCTIONS(X)
#undef X

#define X(type, name, value) static_assert(static_cast<long>(name) == (value), #name);
RANKWISE_UCX_CONSTANTS(X)
#undef X

static_assert(sizeof(ours::ucs_status_t) == sizeof(ucs_status_t));
static_assert(sizeof(ours::ucs_log_level_t) == sizeof(ucs_log_level_t));
static_assert(sizeof(ours::ucs_log_func_rc_t) == sizeof(ucs_log_func_rc_t));
// UCX writes this one whole.
static_assert(sizeof(ours::ucp_tag_recv_info_t) == sizeof(ucp_tag_recv_info_t));
static_assert(
    std::is_same_v<ucs_log_func_t,
                   ucs_log_func_rc_t (*)(const char*, unsigned, const char*, ucs_log_level_t,
                                         const ucs_log_component_config_t*, const char*, va_list)>);
static_assert(std::is_same_v<ucp_err_handler_cb_t, void (*)(void*, ucp_ep_h, ucs_status_t)>);

#define FIELD(type, name)                                             \
  static_assert(offsetof(ours::type, name) == offsetof(type, name) && \
                    sizeof(ours::type::name) == sizeof(type::name),   \
                #name)
FIELD(ucp_params_t, field_mask);
FIELD(ucp_params_t, features);
FIELD(ucp_mem_map_params_t, field_mask);
FIELD(ucp_mem_map_params_t, address);
FIELD(ucp_mem_map_params_t, length);
FIELD(ucp_worker_params_t, field_mask);
FIELD(ucp_worker_params_t, thread_mode);
FIELD(ucp_worker_params_t, flags);
FIELD(ucp_ep_params_t, field_mask);
FIELD(ucp_ep_params_t, address);
FIELD(ucp_ep_params_t, err_mode);
FIELD(ucp_ep_params_t, err_handler.cb);
FIELD(ucp_ep_params_t, err_handler.arg);
FIELD(ucp_request_param_t, op_attr_mask);
FIELD(ucp_request_param_t, flags);
FIELD(ucp_request_param_t, memory_type);
FIELD(ucp_request_param_t, memh);
FIELD(ucp_tag_recv_info_t, length);
