// The public surface of @rankwise/store.
export { StoreError, type StoreErrorCode } from "./errors.js";
export { FileStore, type FileStoreOptions } from "./file/file-store.js";
export type { StoreBytes } from "./globals.js";
export { HashStore } from "./hash-store.js";
export { PrefixStore } from "./prefix-store.js";
export type { Store, StoreOptions, StoreValue, WaitOptions } from "./store.js";
export { TcpStore, type TcpListenOptions, type TcpStoreOptions } from "./tcp/tcp-store.js";
