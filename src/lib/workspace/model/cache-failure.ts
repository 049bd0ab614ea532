/** The cache only saves a fetch, and the status indicator reports storage that fails. */
export function ignoreCacheFailure(): undefined {
  return undefined;
}
