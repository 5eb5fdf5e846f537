// A base class for an optimizer that wraps another, and forwards to it through a Proxy.
import * as tf from "@tensorflow/tfjs-core";

/** Every member that a subclass does not declare is the inner optimizer's, to read, to set and to call. */
export abstract class OptimizerProxy extends tf.Optimizer {
  /** The optimizer that does the arithmetic. */
  readonly inner: tf.Optimizer;

  constructor(inner: tf.Optimizer) {
    super();
    this.inner = inner;
    const declared = new.target.prototype;
    const isOwn = (key: PropertyKey) => Object.hasOwn(this, key) || Object.hasOwn(declared, key);
    // The subclass's constructor goes on with the proxy as `this`, so its private fields are the proxy's.
    return new Proxy(this, {
      get(self, key, proxy) {
        if (isOwn(key)) return Reflect.get(self, key, proxy) as unknown;
        const member: unknown = Reflect.get(inner, key);
        const isMethod =
          typeof member === "function" && !Object.hasOwn(inner, key) && !(key in Object.prototype);
        return isMethod ? (member.bind(inner) as unknown) : member;
      },
      set: (self, key, value) => Reflect.set(isOwn(key) ? self : inner, key, value),
      has: (_, key) => isOwn(key) || key in inner,
    });
  }
}
