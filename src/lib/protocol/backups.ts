/** The server's database went back to a backup or a snapshot. */
export interface Restored {
  at: number;
  /** What is missing, until the owner has dismissed it. */
  notice?: string;
}

/** `GET /api/backups`. */
export interface BackupStatus {
  lastBackupAt?: number;
  /** The files and folders that it could not read. */
  leftOut: string[];
  restored?: Restored;
}
