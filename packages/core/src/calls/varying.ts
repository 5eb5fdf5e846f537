// A row for each collective whose results are new arrays, of lengths that only their senders know.
import { MissingMethod } from "../backend/capabilities.js";
import { MAX_MESSAGE_BYTES, type Collective } from "../backend/operation.js";
import { invalidArgument } from "../errors.js";
import { DTYPE_BYTES, type TypedArray } from "../tensor/dtype.js";
import type { View } from "../tensor/view.js";
import { ofLists, tensorPerRank, type Request } from "./collective-operation.js";
import { collective, everyone, receivesFrom, tensorArgument } from "./request.js";

function checkSendable({ method }: Request, { device, count, dtype }: View): void {
  if (device !== "cpu") {
    const message = `${method} makes its results on the host, and so takes no ${device} tensors`;
    throw new MissingMethod(method, message);
  }
  const bytes = count * DTYPE_BYTES[dtype];
  if (bytes > MAX_MESSAGE_BYTES) {
    throw invalidArgument(
      `an input has ${bytes} bytes, which is over the limit of ${MAX_MESSAGE_BYTES} for an array ` +
        "of a length that its receiver does not know. Send it in parts",
    );
  }
}

function exchange(request: Request, inputs: readonly View[]): Collective {
  const operation = ofLists(request, [], inputs);
  for (const input of inputs) checkSendable(request, input);
  operation.receives = receivesFrom(everyone(request));
  return operation;
}

type ArrayClass = new (buffer: ArrayBufferLike, byteOffset: number, length: number) => TypedArray;

/** Each is of the input's own class, which may be `Buffer` or a `Float16Array`. */
function result({ inputs, receives, dtype }: Collective): TypedArray[] {
  const { data } = inputs[0]!;
  return receives!.map(({ bytes }) => {
    const { buffer, byteOffset, length } = bytes!;
    if (Buffer.isBuffer(data)) return Buffer.from(buffer, byteOffset, length);
    return new (data.constructor as ArrayClass)(buffer, byteOffset, length / DTYPE_BYTES[dtype]);
  });
}

export const allGatherVarying = collective("allGatherVarying", { result }, (request, x) =>
  exchange(request, [tensorArgument(request, x, "input")]),
);

export const allToAllVarying = collective("allToAllVarying", { result }, (request, xs) =>
  exchange(request, tensorPerRank(request, xs, "inputs")),
);
