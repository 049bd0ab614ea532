export interface CachedFolder {
  seenAt: number;
}

export interface CachedFile {
  version: string;
}
