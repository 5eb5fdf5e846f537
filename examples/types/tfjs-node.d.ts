// tfjs-node is optional, and is imported only to register its backend.
declare module "@tensorflow/tfjs-node" {}
