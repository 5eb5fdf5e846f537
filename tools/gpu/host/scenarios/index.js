// The scenarios by name, in the order that they run. They use the public API alone, to run on any GPU.
import * as calls from "./calls.js";
import * as faults from "./faults.js";
import * as streams from "./streams.js";

/** @import { Scenario } from "./helpers.js" */

/** @type {Record<string, Scenario>} */
export const FOR_ONE_RANK = {
  "avg and premulSum of 4,097 floats": calls.scalingOnOneRank,
  "calls between PTX kernels on a stream": streams.betweenPtxKernels,
  "calls between CUDA C kernels on a stream": streams.betweenCudaKernels,
};

/** @type {Record<string, Scenario>} */
export const FOR_SEVERAL_RANKS = {
  "a batch with every peer": calls.batchWithEveryPeer,
  "a large send across a collective": calls.sendAcrossACollective,
  "waiting receives beside other calls": calls.waitingReceives,
  "split() and mesh()": calls.splitAndMesh,
  "calls between PTX kernels on a stream": streams.betweenPtxKernels,
  "a timeout of a first call": faults.timeoutOfAFirstCall,
  "a timeout under a kernel, then shrink()": faults.timeoutUnderAKernel,
  // Between the timeouts, because three failures in a row would end the step.
  "an abort under a kernel": faults.abortUnderAKernel,
  "a timeout of 1,100 host arrays": faults.timeoutOfAFullStream,
  "a kill under a kernel, then shrink()": faults.killUnderAKernel,
};
