// Refuses an operation that needs a method, dtype or op that its backend lacks.
import type { Backend } from "../backend/backend.js";
import { FIRST_CAPABILITIES, MissingMethod } from "../backend/capabilities.js";
import { ANY_RANK, viewsOf, type Method, type Operation } from "../backend/operation.js";
import * as collectives from "../calls/collectives.js";
import * as objects from "../calls/objects.js";
import * as pointToPoint from "../calls/point-to-point.js";
import type { MethodRow } from "../calls/request.js";
import * as varying from "../calls/varying.js";
import { DistError } from "../errors.js";
import { REDUCE_OP_NAMES } from "../reduce-op.js";
import { DTYPE_BYTES } from "../tensor/dtype.js";

export type SupportCheck = (operation: Operation) => void;

/** A method that has no row does not compile. */
const METHODS: { [M in Method]: MethodRow<M> } = {
  ...collectives,
  ...varying,
  ...objects,
  ...pointToPoint,
};

const lacking = (known: readonly string[], offered: readonly string[]): Set<string> =>
  new Set(known.filter((name) => !offered.includes(name)));

const reduces = (method: Method): boolean => METHODS[method].options.includes("op");

/** Gives no check for a backend that supports everything, so that its calls skip it. */
export function supportCheckOf({ name, capabilities }: Backend): SupportCheck | undefined {
  const methods = lacking(
    Object.keys(METHODS),
    capabilities?.methods ?? FIRST_CAPABILITIES.methods,
  );
  const dtypes = lacking(
    Object.keys(DTYPE_BYTES),
    capabilities?.dtypes ?? FIRST_CAPABILITIES.dtypes,
  );
  const ops = lacking(REDUCE_OP_NAMES, capabilities?.ops ?? FIRST_CAPABILITIES.ops);
  if (methods.size + dtypes.size + ops.size === 0) return undefined;

  const describe = (lack: string): string =>
    `the backend ${name} does not have ${lack}. A newer version of it may`;
  const check = (missing: Set<string>, kind: string, needed: string): void => {
    if (missing.has(needed))
      throw new DistError("ERR_DIST_UNSUPPORTED", describe(`the ${kind} ${needed}`));
  };
  return (operation) => {
    const { method } = operation;
    if (methods.has(method)) throw new MissingMethod(method, describe(`the method ${method}`));
    for (const { dtype } of viewsOf(operation)) check(dtypes, "dtype", dtype);
    if (operation.kind === "collective" && reduces(method)) check(ops, "op", operation.op);
    if (operation.kind !== "objects" || !methods.has("messages")) return;
    if (operation.tag !== 0) throw new MissingMethod("messages", describe(`${method} with a tag`));
    if (operation.receives[0]?.peer === ANY_RANK)
      throw new MissingMethod("messages", describe(`${method} from "any"`));
  };
}
