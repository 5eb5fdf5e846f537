// gloo-tcp's own Node-API binding on the simulator, and the functions with which runtime.js drives
// that. Times are in milliseconds.
#include <napi.h>

#include "../simulated_network.h"
#include "node/engine_binding.h"

namespace rankwise::simulation {
namespace {

using Info = const Napi::CallbackInfo&;

struct Run {
  Run(uint64_t seed, Duration longest_delay) : simulator(seed), network(longest_delay) {}

  Simulator simulator;
  SimulatedNetwork network;
  std::deque<Process> processes;
  /// By process: how many of its engines are being destroyed.
  std::deque<int> stopping;
  /// The processes whose JavaScript has something to hear.
  std::deque<int> notified;
};

std::unique_ptr<Run> run;

double number(const Napi::Value& value) { return value.As<Napi::Number>(); }
Duration duration(const Napi::Value& value) { return from_milliseconds(number(value)); }
Process& process(const Napi::Value& id) { return run->processes.at(node::integer(id)); }

Hosts hosts(const Napi::Value& list) {
  Hosts set;
  for (const int host : node::ranks_from(list)) set.set(host);
  return set;
}

void notify(void* process) {
  const int id = static_cast<Process*>(process)->id;
  if (std::ranges::count(run->notified, id) == 0) run->notified.push_back(id);
}

/// Runs until that time or a notification, and gives the process that was notified, or -1.
int advance(Info info) {
  simulator().enter(nullptr);
  const Time until = kStart + duration(info[0]);
  if (!simulator().run_until([] { return !run->notified.empty(); }, until - simulator().now()))
    return -1;
  const int id = run->notified.front();
  run->notified.pop_front();
  return id;
}

/// Lets every thread end, so that the engines' memory is freed. Gives the run's digest.
std::string end(Info) {
  simulator().enter(nullptr);
  const auto has_ended = [](const Process& each) { return each.fibers.empty(); };
  if (!simulator().run_until([&] { return std::ranges::all_of(run->processes, has_ended); }, 60s))
    throw std::runtime_error("an engine cannot be destroyed");
  const uint64_t digest = simulator().digest();
  run.reset();
  return std::to_string(digest);
}

Napi::Object init(Napi::Env env, Napi::Object exports) {
  const auto expose = [&](const char* name, auto function) {
    exports[name] = Napi::Function::New(env, [function](Info info) {
      if constexpr (std::is_void_v<decltype(function(info))>) {
        function(info);
      } else {
        return Napi::Value::From(info.Env(), function(info));
      }
    });
  };
  expose("listen", node::EngineBinding::create);

  expose("begin", [](Info info) { run.reset(new Run(number(info[0]), duration(info[1]))); });
  expose("advance", advance);
  expose("end", end);
  expose("now", [](Info) { return (simulator().now() - kStart) / 1.0ms; });
  expose("trace", [](Info info) { simulator().trace("%s", node::text(info[0]).c_str()); });

  expose("spawn", [](Info info) {
    run->stopping.push_back(0);
    const int id = static_cast<int>(run->processes.size());
    return run->processes.emplace_back(Process{node::integer(info[0]), id}).id;
  });
  expose("enter", [](Info info) { simulator().enter(&process(info[0])); });
  expose("isStopping", [](Info info) { return run->stopping[process(info[0]).id] > 0; });
  expose("freeze", [](Info info) { process(info[0]).is_frozen = true; });
  expose("thaw", [](Info info) { simulator().thaw(process(info[0])); });
  expose("closeSockets", [](Info info) { network().close_all(process(info[0])); });

  expose("addFault", [](Info info) {
    network().add({static_cast<FaultKind>(node::integer(info[0])), hosts(info[1]), hosts(info[2]),
                   simulator().now() + duration(info[3]), number(info[4]), duration(info[5])});
  });
  expose("forgetFlows", [](Info info) { network().forget_flows(hosts(info[0]), hosts(info[1])); });
  expose("resetConnections", [](Info info) {
    network().reset_connections(hosts(info[0]), hosts(info[1]), number(info[2]));
  });
  expose("crash", [](Info info) {
    network().crash(node::integer(info[0]), simulator().now() + duration(info[1]));
  });
  return exports;
}

}  // namespace

NODE_API_MODULE(simulation, init)

// CMakeLists.txt has the binding call these in place of rankwise.h's.

/// The real notification goes through libuv, whose timing no seed fixes.
extern "C" rankwise_status simulated_start(rankwise_engine* engine, const rankwise_config* given) {
  rankwise_config config = *given;
  config.context = &simulator().process();
  config.notify = notify;
  return rankwise_start(engine, &config);
}

/// On a fiber: it waits for the peers, and should hold up only its own process's JavaScript.
extern "C" void simulated_destroy(rankwise_engine* engine) {
  if (!engine) return;
  Process& owner = simulator().process();
  run->stopping[owner.id]++;
  simulator().spawn(owner, [engine, &owner] {
    rankwise_destroy(engine);
    run->stopping[owner.id]--;
    notify(&owner);
  });
}

/// A request that outlives its engine must not be freed before that is.
extern "C" rankwise_status simulated_release(rankwise_engine* engine, rankwise_request* request) {
  if (!engine) simulator().wait([id = simulator().process().id] { return run->stopping[id] == 0; });
  return rankwise_release(engine, request);
}

}  // namespace rankwise::simulation
