// A group on a bare communicator, written from docs/protocol.md with none of core's code.
import { createHash } from "node:crypto";
import { decode, encode } from "./values.js";

const viewOf = (data) => ({ data, device: "cpu", dtype: "float64", count: data.length, offset: 0 });
const bit = (rank) => 1n << BigInt(rank);

export class Group {
  sequence = 0;
  #times = new Map();

  /** `made` collects the hashed text and the id of each new group. */
  constructor(communicator, { id, rank, worldRanks }, made = []) {
    Object.assign(this, { communicator, id, rank, worldRanks, made });
    this.ranks = [...worldRanks.keys()];
  }

  async #call(operation) {
    const defaults = { label: "", timeoutMs: 60_000, device: "cpu", root: 0 };
    await this.communicator.start({ ...defaults, sequence: ++this.sequence, ...operation })?.done;
  }

  collective(method, inputs, outputs, label = "") {
    const views = { inputs: inputs.map(viewOf), outputs: outputs.map(viewOf) };
    const dtype = method === "barrier" ? "uint8" : "float64";
    return this.#call({ kind: "collective", method, label, dtype, op: "sum", factor: 1, ...views });
  }

  async sum(value, label) {
    const x = Float64Array.of(value);
    await this.collective("allReduce", [x], [x], label);
    return x[0];
  }

  async allGatherObject(value) {
    const sends = this.ranks.map((peer) => ({ peer, bytes: encode(value) }));
    const receives = this.ranks.map((peer) => ({ peer }));
    await this.#call({ kind: "objects", method: "allGatherObject", sends, receives });
    return receives.map(({ bytes }) => decode(bytes));
  }

  skip() {
    this.communicator.skip(++this.sequence, "refused");
  }

  #child(purpose, ranks) {
    const text = `${this.id}/${purpose}`;
    const id = createHash("sha256").update(text).digest().readBigUInt64LE();
    const worldRanks = ranks.map((rank) => this.worldRanks[rank]);
    const context = { id, rank: ranks.indexOf(this.rank), worldRanks, onFailure() {} };
    this.made.push([text, `${id}`]);
    return new Group(this.communicator.subgroup(context), context, this.made);
  }

  newGroup(ranks) {
    const times = (this.#times.get(ranks.join()) ?? 0) + 1;
    this.#times.set(ranks.join(), times);
    return this.#child(`time ${times}: ${ranks.join()}`, ranks);
  }

  async split({ color, key }) {
    const all = new Float64Array(2 * this.ranks.length);
    await this.collective("allGatherSingle", [Float64Array.of(color, key)], [all], "split");
    const ranks = this.ranks
      .filter((rank) => all[2 * rank] === color)
      .toSorted((a, b) => all[2 * a + 1] - all[2 * b + 1]);
    return this.#child(`call ${this.sequence}: ${ranks.join()}`, ranks);
  }

  async mesh({ dp, tp }) {
    await this.collective("barrier", [], [], `mesh ${dp}x${tp}`);
    const [first, second] = [(rank) => rank % tp, (rank) => Math.floor(rank / tp)].map(
      (rest, axis) => {
        const ranks = this.ranks.filter((rank) => rest(rank) === rest(this.rank));
        return this.#child(`call ${this.sequence}.${axis}: ${ranks.join()}`, ranks);
      },
    );
    return { dp: first, tp: second };
  }

  /** The rules that apply when members die, and none is silent or late. */
  async shrink(completed) {
    const own = { view: bit(this.ranks.length) - 1n, completed, vote: undefined };
    const reports = new Map([[this.rank, own]]);
    const inside = (set) => this.ranks.filter((rank) => set & bit(rank));
    let decide;
    const decided = new Promise((resolve) => (decide = resolve));
    const channel = this.communicator.survivors({
      onLost(rank) {
        own.view &= ~bit(rank);
        step();
      },
      onMessage(from, bytes) {
        const { report, verdict } = decode(bytes);
        if (verdict) return decide(verdict);
        reports.set(from, report);
        step();
      },
    });
    const send = (message) => {
      for (const to of this.ranks) if (to !== this.rank) channel.send(to, encode(message));
    };
    let sent;
    function step() {
      const { view } = own;
      const held = inside(view).map((rank) => reports.get(rank));
      if (held.every((report) => report?.view === view)) {
        const lastCompleted = Math.min(...held.map((report) => report.completed));
        own.vote = { view, verdict: { members: view, lastCompleted } };
      }
      const state = `${view} ${own.vote?.view}`;
      if (state !== sent) send({ report: own });
      sent = state;
    }
    step();
    const verdict = await decided;
    send({ verdict });
    return this.#child(`shrink: ${verdict.members}`, inside(verdict.members));
  }

  close() {
    return this.communicator.close().done;
  }
}
