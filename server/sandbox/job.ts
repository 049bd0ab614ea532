// What the server and a supervisor tell each other.

/** What a sandboxed command may touch. All paths are absolute and free of links. */
export interface Policy {
  hidden: string[];
  /** Visible although inside something hidden. */
  readable: string[];
  writable: string[];
  hosts: string[];
}

/** For all of one command's processes together. */
export interface CommandLimits {
  memoryBytes: number;
  processes: number;
}

export interface Job {
  /** Shell text. */
  script: string;
  /** Put in the folder `$HOLDALL_JOB`, where a sandboxed command can read but not change them. */
  files?: Record<string, string>;
  /** Absent for a command that runs with the user's own rights. */
  policy?: Policy;
  /** The environment up to the sandbox's wall. It names nothing that a command can write. */
  environment: Record<string, string>;
  limits?: CommandLimits;
  /** Set outside the sandbox, as that of macOS lets no process change its priority. */
  niceness?: number;
}

export type Ending =
  { ending: 'exited'; exitCode: number } | { ending: 'stopped' | 'memory' | 'processes' };

export type Report =
  (Ending & { refusedHosts: string[] }) | { ending: 'not-started'; reason: string };

/** `more` answers each `output`, so that a command waits for a server that is behind. */
export type ToSupervisor = { type: 'run'; job: Job } | { type: 'prepare' | 'more' | 'stop' };

export type FromSupervisor = { type: 'output'; bytes: Buffer } | { type: 'report'; report: Report };
