// A store that outlives every rank: a real HashStore in a simulated process of its own.
import { HashStore } from "@rankwise/store";
import { SimulatedProcess, current, now } from "./runtime.js";

const DELAY_MS = 0.2;
const METHODS = Object.getOwnPropertyNames(Object.getPrototypeOf(HashStore.prototype));

export class StoreServer {
  #process;
  #store = new HashStore();
  /** By host: when it can reach the store again. */
  #reachableAt = [];

  constructor(host) {
    this.#process = new SimulatedProcess(host);
  }

  /** Requests and replies wait until then, as TCP would make them. */
  cutOff(hosts, until) {
    for (const host of hosts)
      this.#reachableAt[host] = Math.max(this.#reachableAt[host] ?? 0, until);
  }

  /** A client for the current process. */
  connect(timeoutMs) {
    const client = current;
    const send = (to, callback) =>
      to.post(callback, Math.max((this.#reachableAt[client.host] ?? 0) - now, 0) + DELAY_MS);
    const call = (method, args) =>
      new Promise((resolve, reject) =>
        send(this.#process, () =>
          this.#store[method](...args).then(
            (value) => send(client, () => resolve(value)),
            (error) => send(client, () => reject(error)),
          ),
        ),
      );
    const store = { timeoutMs, localAddress: `10.0.0.${client.host + 1}` };
    for (const method of METHODS) store[method] = (...args) => call(method, args);
    return store;
  }
}
