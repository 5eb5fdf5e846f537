#include "transport/ucx/ucx_transport.h"

#include "system/bytes.h"

namespace rankwise {

UcxTransport::UcxTransport(ucx::Worker& worker, ConstBytes peer_address, uint64_t first_tag,
                           StreamPosition position)
    : NetworkTransport(position),
      worker_(worker),
      ucx_(worker.library()),
      buffers_(worker.register_buffers()),
      sent_(first_tag),
      next_send_(first_tag),
      next_receive_(first_tag) {
  const ucx::ucp_ep_params_t params{
      ucx::UCP_EP_PARAM_FIELD_REMOTE_ADDRESS | ucx::UCP_EP_PARAM_FIELD_ERR_HANDLING_MODE |
          ucx::UCP_EP_PARAM_FIELD_ERR_HANDLER,
      reinterpret_cast<const ucx::ucp_address_t*>(peer_address.data()),
      ucx::UCP_ERR_HANDLING_MODE_PEER,
      {[](void* has_failed, ucx::ucp_ep_h, ucx::ucs_status_t) {
         *static_cast<bool*>(has_failed) = true;
       },
       &has_failed_}};
  const ucx::ErrorCapture capture;
  const ucx::ucs_status_t status = ucx_.ucp_ep_create(worker.handle(), &params, &endpoint_);
  if (status != ucx::UCS_OK) worker.retire(buffers_);
  ucx_.check(status, "UCX has no route");
  for (size_t i = 0; i < tuning::kUcxSlots; i++) post_receive(first_tag + i);
}

// A closed endpoint reports no more errors, and its sends end by themselves.
UcxTransport::~UcxTransport() {
  ucx::ucp_request_param_t params{};
  params.op_attr_mask = ucx::UCP_OP_ATTR_FIELD_FLAGS;
  params.flags = ucx::UCP_EP_CLOSE_FLAG_FORCE;
  void* const closing = ucx_.ucp_ep_close_nbx(endpoint_, &params);
  if (ucx::status_of(closing) == ucx::UCS_INPROGRESS) ucx_.ucp_request_free(closing);
  worker_.retire(buffers_);
}

ucx::ucp_request_param_t UcxTransport::params_for_slot() const {
  ucx::ucp_request_param_t params{};
  params.op_attr_mask = ucx::UCP_OP_ATTR_FIELD_MEMH | ucx::UCP_OP_ATTR_FIELD_MEMORY_TYPE;
  params.memory_type = ucx::UCS_MEMORY_TYPE_HOST;
  params.memh = buffers_.registration;
  return params;
}

size_t UcxTransport::write(ConstBytes head, ConstBytes body) {
  const uint64_t before = position_.written;
  collect_sends();
  while (!(head.empty() && body.empty()) && next_send_ - sent_ < tuning::kUcxSlots && !paused() &&
         !has_failed_) {
    ucx::Slot& slot = buffers_.sends[index(next_send_)];
    Bytes room = slot.room;
    size_t size = pour(head, room);
    size += pour(body, room);
    const ucx::ucp_request_param_t params = params_for_slot();
    void* const result =
        ucx_.ucp_tag_send_nbx(endpoint_, slot.room.data(), size, next_send_, &params);
    const ucx::ucs_status_t status = ucx::status_of(result);
    if (status < ucx::UCS_OK) {
      has_failed_ = true;
      break;
    }
    slot.request = result;
    starts_[index(next_send_++)] = std::exchange(position_.written, position_.written + size);
    collect_sends();
  }
  return position_.written - before;
}

void UcxTransport::collect_sends() {
  for (; sent_ != next_send_; sent_++) {
    void*& request = buffers_.sends[index(sent_)].request;
    if (!request) continue;
    const ucx::ucs_status_t status = ucx_.ucp_request_check_status(request);
    has_failed_ |= status < ucx::UCS_OK;
    if (status != ucx::UCS_OK) return;
    ucx_.ucp_request_free(std::exchange(request, nullptr));
  }
}

bool UcxTransport::has_sent(uint64_t mark) {
  collect_sends();
  return sent_ == next_send_ || starts_[index(sent_)] >= mark;
}

void UcxTransport::post_receive(uint64_t tag) {
  ucx::Slot& slot = buffers_.receives[index(tag)];
  ucx::ucp_request_param_t params = params_for_slot();
  params.op_attr_mask |= ucx::UCP_OP_ATTR_FLAG_NO_IMM_CMPL;
  void* const result = ucx_.ucp_tag_recv_nbx(worker_.handle(), slot.room.data(), slot.room.size(),
                                             tag, ~uint64_t{0}, &params);
  if (ucx::status_of(result) == ucx::UCS_INPROGRESS) {
    slot.request = result;
  } else {
    has_failed_ = true;
  }
}

// What came before a failure can still be read.
bool UcxTransport::take_message() {
  ucx::Slot& slot = buffers_.receives[index(next_receive_)];
  if (!slot.request) return false;
  ucx::ucp_tag_recv_info_t message;
  const ucx::ucs_status_t status = ucx_.ucp_tag_recv_request_test(slot.request, &message);
  if (status == ucx::UCS_INPROGRESS) return false;
  ucx_.ucp_request_free(std::exchange(slot.request, nullptr));
  if (status != ucx::UCS_OK || message.length == 0) {
    has_failed_ = true;
    return false;
  }
  unread_ = slot.room.first(message.length);
  next_receive_++;
  return true;
}

size_t UcxTransport::read(Bytes into) {
  size_t count = 0;
  while (!into.empty() && (!unread_.empty() || take_message())) {
    count += pour(unread_, into);
    if (unread_.empty()) post_receive(next_receive_ - 1 + tuning::kUcxSlots);
  }
  position_.read += count;
  if (count > 0) worker_.note_read();
  return count;
}

}  // namespace rankwise
