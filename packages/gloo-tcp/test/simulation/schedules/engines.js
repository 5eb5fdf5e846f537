// Puts gloo-tcp's engines on the simulator, and notes what they are told and what they find.
import { EventKind, addon } from "../../../lib/native.js";
import { current, now, simulator, trace } from "./runtime.js";

/** The engines of this run, by port. */
export const engines = new Map();

function listen(address) {
  const native = simulator.listen(address);
  const engine = { owner: current, native, isStopped: false, takeEvents: () => {} };
  engines.set(native.port, engine);
  current.engines.push(engine);
  let world;
  return {
    ...native,
    start(config, onEvents, ...rest) {
      world = config.peers.map(({ port }) => engines.get(port));
      engine.takeEvents = onEvents;
      engine.isStarted = true;
      native.start(config, onEvents, ...rest);
    },
    openGroup(id, ranks) {
      current.lastOpened = {
        id: `${world[0].native.port}/${id.toString(16).slice(0, 6)}`,
        world: world.map(({ owner }) => owner),
        members: ranks.map((rank) => world[rank].owner),
      };
      native.openGroup(id, ranks);
    },
    // To spin for an awaited call would hold up every other process's JavaScript.
    progress: () => native.progress(false),
    takeEvents() {
      const events = native.takeEvents();
      for (const { kind, rank } of events) {
        if (kind !== EventKind.dead && kind !== EventKind.silent) continue;
        const { owner, isStopped } = world[rank];
        trace(
          `${current.name} is told that ${owner.name} is ${kind === EventKind.dead ? "dead" : "silent"}`,
        );
        if (kind === EventKind.dead && !isStopped && !owner.hasEnded)
          current.calledDeadAlive.push({ time: now, other: owner });
      }
      return events;
    },
    stop() {
      if (engine.isStopped) return;
      engine.isStopped = true;
      native.stop();
      current.block();
    },
  };
}

const host = { ...addon().describeHost(), cores: "1" };
Object.assign(addon(), { listen, describeHost: () => host });
