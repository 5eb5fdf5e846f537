// Every rank draws the same program, and takes its part of it at its own pace, on its own streams.
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { initProcessGroup } from "@rankwise/core";
import { glooTcp } from "@rankwise/gloo-tcp";
import { CudaKernel, CudaStream, CudaTensor, nccl } from "@rankwise/nccl";
import { controls } from "rankwise-test-utils/nccl-doubles";
import { seeded } from "rankwise-test-utils/random";

const STEPS = 30;
/** Small, the largest that is eager, and two that are not. */
const LENGTHS = [4, 16_384, 16_385, 70_000];
const PTX = readFileSync(new URL("../kernels/probes.ptx", import.meta.url), "utf8");
const kernel = CudaKernel.compile(PTX, "add");

const addOneToFirstFour = (x, stream) => kernel.launch({ grid: 1, block: 4, stream }, x, 1);

/** One group's life. Calls are awaited only at its end, unless they are Sync or make a group. */
class Round {
  calls = [];
  checks = [];
  streams = [new CudaStream(), new CudaStream()];
  failure;

  constructor(world, top, seed, withGloo) {
    Object.assign(this, { world, top, withGloo, groups: [top] });
    this.common = seeded(seed).below;
    this.own = seeded(seed * 31 + world.rank).below;
  }

  follow(call) {
    this.calls.push(call.catch((error) => (this.failure ??= error)));
  }

  /** Half of the tensors get their value from a kernel that may still be pending. */
  tensor({ length, onHost, stream }, value) {
    const array = new Float32Array(length).fill(value);
    if (onHost) return array;
    if (this.own(2)) return CudaTensor.from(array);
    const x = CudaTensor.from(array.fill(value - 1, 0, 4));
    addOneToFirstFour(x, this.own(2) ? stream : undefined);
    return x;
  }

  /** On a stream, a kernel may follow the call. */
  expect({ stream }, x, value) {
    const added = stream ? this.own(2) : 0;
    if (added) addOneToFirstFour(x, stream);
    const isRight = (element, index) => element === value + (index < 4 ? added : 0);
    this.checks.push(() => (x.download?.() ?? x).every(isRight));
  }

  async step() {
    const { common, own, groups } = this;
    if (own(12) === 0) await setTimeout(own(15));
    const onHost = !this.withGloo && common(4) === 0;
    const call = {
      group: groups[common(groups.length)],
      length: LENGTHS[common(4)],
      value: common(100),
      isSync: common(8) === 0,
      onHost,
      stream: onHost ? undefined : this.streams[own(4)],
    };
    const kind = common(20);
    if (kind < 2) await this.split(kind === 0 && groups.length < 3);
    else if (kind < 8) this.allReduce(call);
    else if (kind < 16) this.transfer(call);
    else this.batch(call, kind < 18);
  }

  async split(keeps) {
    const { rank } = this.top;
    const child = await this.top.split({ color: this.common(2) ? rank % 2 : 0, key: -rank });
    // Or an abort could leave a member without the child, for the others to wait for.
    if (this.aborts) await this.world.barrier();
    if (keeps) this.groups.push(child);
    else this.follow(child.close());
  }

  allReduce(call) {
    const { group, value, stream } = call;
    const x = this.tensor(call, value + group.rank);
    if (call.isSync && this.own(2)) group.allReduceSync(x, { stream });
    else this.follow(group.allReduce(x, { stream }));
    this.expect(call, x, group.size * (value + (group.size - 1) / 2));
  }

  transfer(call) {
    const { group, value, stream } = call;
    const [from, to] = [this.common(12) % group.size, this.common(12) % group.size];
    if (group.rank === from) {
      const x = this.tensor(call, value);
      this.follow(group.send(x, to, { stream }));
      if (this.own(2)) x.dispose?.();
    }
    if (group.rank !== to) return;
    const x = this.tensor(call, -1);
    if (call.isSync) group.recvSync(x, from, { stream });
    else this.follow(group.recv(x, from, { stream }));
    this.expect(call, x, value);
  }

  batch(call, isRing) {
    const { group, value, stream } = call;
    const { rank, size } = group;
    const distances = Array.from({ length: isRing ? 1 : size - 1 }, (_, index) => index + 1);
    const sends = distances.map((by) => ({
      send: this.tensor(call, value + rank),
      to: (rank + by) % size,
    }));
    const receives = distances.map((by) => ({
      recv: this.tensor(call, -1),
      from: (rank + size - by) % size,
    }));
    this.follow(group.batchSendRecv([...sends, ...receives], { stream }));
    for (const { recv, from } of receives) this.expect(call, recv, value + from);
  }

  /** Gives what went wrong. */
  async run() {
    const { common, world, top } = this;
    const ending = ["close", "close", "close early", "abort"][common(4)];
    const [aborter, abortStep] = [common(world.size), common(STEPS)];
    this.aborts = ending === "abort";
    try {
      for (let step = 0; step < STEPS; step++) {
        if (this.aborts && step === abortStep) {
          if (world.rank === aborter) this.follow(top.abort());
          break;
        }
        await this.step();
      }
    } catch (error) {
      this.failure ??= error;
    }
    if (ending === "close early") this.follow(top.close());
    await Promise.all(this.calls);
    const wrong = this.failure ? 0 : this.checks.filter((check) => !check()).length;
    for (const stream of this.streams) stream.synchronize();
    await top.close().catch((error) => (this.failure ??= error));
    // A rank that the abort stops closes its other groups early.
    const isExpected = this.aborts && /ABORTED|PEER_LOST/.test(this.failure?.code);
    if (this.failure && !isExpected) return this.failure.message;
    return wrong > 0 ? `${wrong} wrong results` : undefined;
  }
}

export default async function ({ args: { firstSeed, rounds, withGloo, checkCalls } }) {
  const backend = [...(withGloo ? [glooTcp()] : []), nccl({ checkCalls })];
  const world = await initProcessGroup({ backend, timeoutMs: 40_000 });
  const faults = [];
  for (let seed = firstSeed; seed < firstSeed + rounds; seed++) {
    const fault = await new Round(world, await world.newGroup(world.ranks), seed, withGloo).run();
    if (fault) faults.push(`seed ${seed}: ${fault}`);
    await world.barrier();
  }
  await world.close();
  return { faults, communicators: controls().counter("communicators") };
}
