// A 2×2 mesh that loses rank 3, with which rank 0 shares no sub-group.
import { DistError, initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { connectAll, die, failureOf } from "./common.js";

/** Rank 0 waits for rank 1, which waits for rank 3. */
async function train({ dp, tp }, group, sync) {
  if (group.size < 4) return;
  await group.barrier();
  if (group.rank === 3) await dp.recvObject(0).then(die);
  if (group.rank === 1) await dp.sendObject("die", 1);
  for (const axis of [dp, tp]) await (sync ? axis.barrierSync() : axis.barrier());
}

/** The manual's loop. `reasonOf` stands for what a program passes to `abort`. */
async function recover(group, work, reasonOf = (error) => error) {
  const causes = [];
  for (;;) {
    let mesh = {};
    try {
      mesh = await group.mesh({ dp: group.size % 2 ? group.size : 2, tp: group.size % 2 ? 1 : 2 });
      await work(mesh, group);
      await group.barrier();
      break;
    } catch (error) {
      if (error.code !== "ERR_DIST_PEER_LOST") throw error;
      causes.push({ lost: error.worldRanks, id: error.cause.failureId });
      await Promise.all(Object.values(mesh).map((axis) => axis.abort(reasonOf(error))));
      const survivors = await group.shrink();
      await group.close();
      group = survivors;
    }
  }
  await group.close();
  return { causes, ranks: group.ranks };
}

export async function followManual(context) {
  const { sync, withReason } = context.args;
  const work = (mesh, group) => train(mesh, group, sync);
  return recover(await connectAll(context), work, (error) => (withReason ? error : undefined));
}

export async function abortForOwnReason(context) {
  const world = await connectAll(context);
  const pair = await world.newGroup([0, 1]);
  if (world.rank === 2) die();
  await failureOf(() => world.barrier());
  const failure = await failureOf(() =>
    world.rank ? pair.abort("the disk is full") : pair.barrier(),
  );
  await world.abort();
  return failure;
}

/** `mesh()` completes on the others, but fails on rank 1, which they then wait for in its groups. */
export async function failInMesh({ rank }) {
  const gloo = glooTcp();
  async function connect(context) {
    const communicator = await gloo.connect(context);
    const start = communicator.start.bind(communicator);
    communicator.start = (operation) => {
      start(operation)?.waitSync();
      throw new DistError("ERR_DIST_PEER_LOST", "rank 3 was lost", { ranks: [3] });
    };
    return communicator;
  }
  const world = await initProcessGroup({ backend: rank === 1 ? { ...gloo, connect } : gloo });
  if (rank === 3) await world.mesh({ dp: 2, tp: 2 }).finally(die);
  return recover(world, ({ tp }) => tp.barrier());
}
