// The usual mistakes behind a send or receive that does not end, as this rank can see them.
#include "group/group.h"

namespace rankwise {
namespace {

std::string describe_waiting(const Message& message) {
  return describe({message.envelope, *message.label}) + " from rank " +
         std::to_string(message.peer);
}

/// For a receive, which `waiting` would have matched but for its tag or its kind.
std::string hint_for_receive(const Operation& receive, const View& view, const Message& waiting) {
  const bool is_same_kind = is_object(waiting.envelope) == is_object(receive.envelope);
  if (is_same_kind && waiting.envelope.tag == view.tag) return {};
  return " is in " + describe(receive.signature()) + ", while a message " +
         (is_same_kind ? "with another tag" : "of another kind") +
         " waits for it: " + describe_waiting(waiting) +
         (is_same_kind ? ". Give both ends the same tag."
                       : ". Pair send with recv, and sendObject with recvObject.");
}

/// For a send, while `blocked` waits for this rank as that send does for its own peer.
std::string hint_for_send(const Operation& send, const Message& blocked) {
  return " is in " + describe(send.signature()) + ", and has yet to receive " +
         describe_waiting(blocked) + ". A large send waits for its receive, so " +
         (is_object(blocked.envelope)
              ? "start the receive before awaiting the send, as batchSendRecv does for tensors."
              : "start the two together with batchSendRecv.");
}

/// A data plane says only when all of a job has finished.
std::vector<const View*> unfinished_views(const Operation& operation) {
  if (operation.call().job == 0) return operation.context.unfinished_views();
  std::vector<const View*> views;
  for (const View& view : operation.call().views()) views.push_back(&view);
  return views;
}

}  // namespace

// A receive's hint comes first, since a wrong tag also keeps the send at its other end waiting.
std::string Group::hint(const Operation* about) {
  if (halted_) return hint_at_halt_;
  const std::string who = "Rank " + std::to_string(runtime_.config.rank);
  const Operation* send = nullptr;
  for (const Operation* operation : point_to_point_) {
    if ((about && operation != about) || operation->may_give_up()) continue;
    for (const View* view : unfinished_views(*operation)) {
      if (view->access == RANKWISE_READ) {
        if (!send) send = operation;
      } else if (const Message* waiting = mailbox_.find_any(world_rank_of(view->peer))) {
        const std::string hint = hint_for_receive(*operation, *view, *waiting);
        if (!hint.empty()) return who + hint;
      }
    }
  }
  const Message* const blocked = mailbox_.find_blocked();
  return send && blocked ? who + hint_for_send(*send, *blocked) : "";
}

}  // namespace rankwise
