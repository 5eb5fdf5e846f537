// The public surface of @rankwise/store/redis.
export { RedisStore, type RedisStoreOptions } from "./redis-store.js";
